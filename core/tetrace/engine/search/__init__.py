"""The compiled parts of the beam search. They know the common fields, and no machine's rules."""
