"""A comparison as terminal text, JSON or side-by-side HTML."""
