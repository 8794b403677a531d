"""Figures and widgets for the dashboard."""
