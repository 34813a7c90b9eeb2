"""Fitting the model that ranks unusual sentences."""
