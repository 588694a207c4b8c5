"""Moved to bidaf_keras.formats."""
