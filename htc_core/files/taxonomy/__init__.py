"""From a taxonomy file to a tree."""
