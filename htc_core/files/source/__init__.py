"""A file's bytes, rows and cells, before any column has a meaning."""
