"""Plain functions on arrays: decoding into paths, calibration and metrics."""
