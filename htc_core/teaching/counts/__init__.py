"""A collection's counts: working them out, splitting them, and reporting them."""
