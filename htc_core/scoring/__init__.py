"""Plain functions on arrays: decoding into paths, and metrics."""
