"""Sentences -> vectors. The only package that knows the model runtime."""
