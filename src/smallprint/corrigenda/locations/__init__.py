"""Parse and format locations, in each language of `smallprint.lang.corrigenda`."""

from smallprint.corrigenda.locations.formatter import format_location
from smallprint.corrigenda.locations.parser import parse_location

__all__ = ["format_location", "parse_location"]
