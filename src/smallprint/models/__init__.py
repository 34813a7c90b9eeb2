"""Trained models on top of the encoder, and their file formats."""
