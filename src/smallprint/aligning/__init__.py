"""Sentence alignment. The public modules are `align`, `links` and `translation`."""
