"""Data sets: reading, aligning, scoring and downloading. Imports no framework."""
