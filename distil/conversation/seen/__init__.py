"""What the model has seen, and how a new result is shown in the light of it."""
