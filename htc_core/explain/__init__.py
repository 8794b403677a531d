"""Keywords and label attention."""
