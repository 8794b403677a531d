"""A whole model from a tree, examples and fixed vectors, in seconds."""
