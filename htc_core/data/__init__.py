"""Files to documents and a taxonomy; checks, splits and the demo corpus."""
