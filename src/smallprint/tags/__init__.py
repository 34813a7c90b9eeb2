"""Tagged texts: inline tags and line files."""

from smallprint.tags.reader import TaggedText, read_tagged

__all__ = ["TaggedText", "read_tagged"]
