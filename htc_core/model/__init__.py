"""The papers' modules and losses."""
