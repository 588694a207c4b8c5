"""An e-book: a zip of web pages, with a list that gives their order."""

import posixpath
from urllib.parse import unquote

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.office.package import Package
from bidaf_keras.formats.web.page import read_page
from bidaf_keras.support.files import decode

_PAGES = ("application/xhtml+xml", "text/html")


def convert(data: bytes) -> Content:
    package = Package(data)
    listing_name = package.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    listing = package.xml(listing_name)
    items = {item.get("id"): item for item in listing.iterfind("{*}manifest/{*}item")}
    locked = _locked_parts(package)
    content = Content()
    for reference in dict.fromkeys(one.get("idref") for one in listing.iterfind("{*}spine/{*}itemref")):
        item = items[reference]
        name = posixpath.normpath(posixpath.join(posixpath.dirname(listing_name), unquote(item.get("href"))))
        if name in locked:
            raise Unreadable("is locked with DRM. Use a copy without it.")
        if item.get("media-type") not in _PAGES or name not in package:
            content.unread.append(f"its part {name}")
        elif "nav" not in item.get("properties", "").split():
            read_page(decode(package.read(name), name), content, is_xml=True)
    return content


def _locked_parts(package: Package) -> set[str]:
    """Fonts are often listed too, in a book whose text is open."""
    encryption = package.optional_xml("META-INF/encryption.xml")
    return {unquote(one.get("URI", "")) for one in encryption.iter("{*}CipherReference")}
