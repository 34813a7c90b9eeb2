"""Corrigenda, and what is done with them, as text, JSON, CSV or HTML."""
