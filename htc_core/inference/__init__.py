"""A loaded model: texts to scores and paths."""
