"""What a model reads of a text: its visible words, without a greeting or a signature."""
