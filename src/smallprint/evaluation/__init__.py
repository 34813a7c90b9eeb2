"""Scoring a model on a corpus, or one set of annotations against another."""
