"""What stands around every page: its frame, its URL and the chosen run."""
