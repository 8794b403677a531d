"""A package for each of the six pages."""
