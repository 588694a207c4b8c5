"""An index on disk, which ranks exactly as one in memory does. docs/formats.md describes its files."""
