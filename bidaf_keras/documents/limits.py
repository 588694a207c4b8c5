"""Moved to bidaf_keras.formats.limits."""

from bidaf_keras.formats.limits import *  # noqa: F403
