"""Training a detector of the user's own labels."""
