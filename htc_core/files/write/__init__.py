"""Results as JSON Lines, CSV and xlsx."""
