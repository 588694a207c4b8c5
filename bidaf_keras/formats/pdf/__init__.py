"""PDF, which knows only where each word is printed. `converter.py` lists the lines, and the rest infers from them."""
