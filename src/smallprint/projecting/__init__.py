"""Annotation projection: transferring the tags of a text to another language version of it."""
