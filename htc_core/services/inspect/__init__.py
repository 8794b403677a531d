"""Applying a trained run to texts, and looking into it."""
