"""The zip of XML parts that an office file or an e-book is."""

import io
import posixpath
import zipfile
from typing import TypeAlias

from lxml import etree

from bidaf_keras.formats.isolation import TOO_DEEP
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.limits import MAX_XML_BYTES
from bidaf_keras.support.files import MEGABYTE

Element: TypeAlias = etree._Element  # noqa: SLF001  (lxml has no public name for it)

_TEXT_PARTS = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf", ".bin")
_NO_TEXT = ("/embeddings/", "/printerSettings/", "vbaProject")
_TOO_LARGE = f"unpacks to more than the limit of {MAX_XML_BYTES // MEGABYTE} MB, pictures apart."
_PROLOGUE_BYTES = 2000
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)


def check_limits(data: bytes) -> None:
    """Refuses a file before a parser, ours or a library's, is given it."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = [part for part in archive.infolist() if _holds_text(part.filename)]
    if sum(part.file_size for part in parts) > MAX_XML_BYTES:
        raise Unreadable(_TOO_LARGE)
    for part in parts:
        with archive.open(part) as file:
            if part.filename.endswith(".xml") and b"<!ENTITY" in file.read(_PROLOGUE_BYTES):
                raise Unreadable("declares XML entities, which no such file needs.")


class Package:
    def __init__(self, data: bytes) -> None:
        check_limits(data)
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._names = set(self._archive.namelist())
        self._bytes_left = MAX_XML_BYTES

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str) -> bytes:
        self._bytes_left -= self._archive.getinfo(name).file_size  # a part may have any name, and be cited many times
        if self._bytes_left < 0:
            raise Unreadable(_TOO_LARGE)
        return self._archive.read(name)

    def xml(self, name: str) -> Element:
        try:
            return etree.fromstring(self.read(name), _PARSER)
        except etree.XMLSyntaxError as error:
            raise Unreadable(TOO_DEEP if "depth" in str(error) else f"is damaged: {name} is not valid XML.") from None

    def optional_xml(self, name: str) -> Element:
        """An empty element if there is no such part."""
        return self.xml(name) if name in self else etree.Element("none")

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """The parts that an Office part refers to: for each id, the last word of its type and its name."""
        folder, file = posixpath.split(name)
        related = {}
        for link in self.optional_xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            related[link.get("Id")] = (link.get("Type", "").rpartition("/")[2], target)
        return related


def _holds_text(name: str) -> bool:
    return name.endswith(_TEXT_PARTS) and not any(part in name for part in _NO_TEXT)


def tag_of(element: Element) -> str:
    """Without its namespace, which differs between the editions of a standard."""
    tag = element.tag
    return tag[tag.find("}") + 1 :] if isinstance(tag, str) else ""


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """Likewise, whatever its namespace."""
    if element is not None:
        for key, value in element.items():
            if key.endswith(name) and key[-len(name) - 1 : -len(name)] in ("}", ""):
                return value
    return default


def number(element: Element | None, name: str, default: int) -> int:
    value = attribute(element, name)
    return int(value) if value.isdecimal() else default


def child(element: Element | None, *path: str) -> Element | None:
    for tag in path:
        if element is None:
            return None
        element = next(element.iterchildren(f"{{*}}{tag}"), None)
    return element
