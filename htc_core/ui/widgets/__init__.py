"""Figures and controls that several pages use."""
