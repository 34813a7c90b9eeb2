"""Helpers that know nothing of legal text: files, CPUs, progress, arrays."""
