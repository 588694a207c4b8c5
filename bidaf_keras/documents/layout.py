"""Moved to bidaf_keras.formats.layout."""

from bidaf_keras.formats.layout import *  # noqa: F403
