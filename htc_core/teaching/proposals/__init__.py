"""Proposing labels from the groups that a collection's texts fall into."""
