"""Corpus formats: inline tags, line files, tables and the exports of annotation tools."""
