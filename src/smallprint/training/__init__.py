"""Corpora, fitting and fine-tuning."""
