"""Moved to text/lexicon.py."""

from bidaf_keras.text.lexicon import word_rows as word_rows
