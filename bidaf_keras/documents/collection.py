"""Moved to retrieval/collection.py."""

from bidaf_keras.retrieval.collection import Collection as Collection
