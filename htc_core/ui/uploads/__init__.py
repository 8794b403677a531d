"""Forms that take a file, and how that file is read."""
