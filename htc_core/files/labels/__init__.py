"""From label cells to paths."""
