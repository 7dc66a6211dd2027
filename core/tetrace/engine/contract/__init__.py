"""What a machine must give to the rest of tetrace."""
