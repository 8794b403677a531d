"""A plain BERT, written out for speed on a CPU."""
