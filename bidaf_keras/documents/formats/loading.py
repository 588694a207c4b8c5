"""Moved to bidaf_keras.formats.loading."""

from bidaf_keras.formats.loading import *  # noqa: F403
