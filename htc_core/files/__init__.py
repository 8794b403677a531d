"""Bytes to tables, documents and taxonomies, and back. `read.py` is the way in."""
