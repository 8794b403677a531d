"""Checking data, and planning, starting and resuming training."""
