"""The run folder's format, and the workspace."""
