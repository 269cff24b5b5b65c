"""What the model gets for a table: all of it in a short spelling, or a profile."""
