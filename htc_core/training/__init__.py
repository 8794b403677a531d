"""The warm start and the joint loop."""
