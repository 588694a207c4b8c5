"""Maintenance scripts. Each says what it does in its first lines."""
