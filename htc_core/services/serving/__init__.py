"""Keeping runs loaded for other programs."""
