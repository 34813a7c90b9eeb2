"""Comparison of two revisions of a text (`changes`) or two of its language versions (`discrepancies`)."""
