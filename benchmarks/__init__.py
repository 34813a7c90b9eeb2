"""Baselines and timing. Not installed."""
