"""Which columns hold the text, and which the labels."""
