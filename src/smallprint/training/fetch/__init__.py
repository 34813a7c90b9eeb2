"""Fetching the public corpora from their own repositories."""
