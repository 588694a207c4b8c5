"""A file's bytes to a text and its blocks. `registry.py` lists the formats, and `loading.py` is the way in."""
