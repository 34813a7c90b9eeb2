"""Training the topic model."""
