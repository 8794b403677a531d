"""Keywords, attributions, faithfulness and label attention."""
