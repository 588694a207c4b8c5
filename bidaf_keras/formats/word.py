"""The text of a Word file, by way of HTML."""

from bidaf_keras.formats.html import read_html
from bidaf_keras.formats.isolation import convert
from bidaf_keras.formats.layout import Layout


def read_word(data: bytes, name: str) -> tuple[str, Layout]:
    return read_html(convert(f"{__package__}.word_converter", data, name), name)
