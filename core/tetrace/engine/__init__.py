"""The compiled parts, and the machines that wire them into one frame order each."""
