"""Moved to bidaf_keras.formats.mending."""

from bidaf_keras.formats.mending import *  # noqa: F403
