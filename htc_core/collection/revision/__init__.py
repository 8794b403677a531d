"""Bringing a collection's tree into line with a taxonomy, without changing what a label means."""
