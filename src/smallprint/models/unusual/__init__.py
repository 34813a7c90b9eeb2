"""Sentences that a reader who knows standard terms would not expect."""
