"""Conversion of a corrigendum or an act to Akoma Ntoso 3.0."""

from smallprint.corrigenda.akoma_ntoso.converter import Conversion, convert

__all__ = ["Conversion", "convert"]
