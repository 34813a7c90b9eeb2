"""Blocks -> a Document with clauses, sentences, headings and lead-ins."""
