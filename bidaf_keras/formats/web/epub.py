"""An e-book: a zip of web pages, with a list that gives their order."""

import posixpath
from functools import cache
from urllib.parse import unquote

from bidaf_keras.formats.content import Content
from bidaf_keras.formats.layout import Unreadable
from bidaf_keras.formats.office.package import Package
from bidaf_keras.formats.web.page import read_page
from bidaf_keras.formats.web.parsing import parse
from bidaf_keras.support.files import decode

_PAGES = ("application/xhtml+xml", "text/html")


def convert(data: bytes) -> Content:
    package = Package(data)
    listing_name = package.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    listing = package.xml(listing_name)
    items = {item.get("id"): item for item in listing.iterfind("{*}manifest/{*}item")}
    locked = _locked_parts(package)
    content = Content()

    @cache
    def style_sheet(name: str) -> str:
        return package.read(name).decode("utf-8-sig", "replace") if name in package else ""

    for reference in dict.fromkeys(one.get("idref") for one in listing.iterfind("{*}spine/{*}itemref")):
        item = items[reference]
        name = _linked_part(listing_name, item.get("href"))
        if name in locked:
            raise Unreadable("is locked with DRM. Use a copy without it.")
        if item.get("media-type") not in _PAGES or name not in package:
            content.unread.append(f"its part {name}")
        elif "nav" not in item.get("properties", "").split():
            page = parse(decode(package.read(name), name), is_xml=True)
            links = [link.attributes.get("href") or "" for link in page.css("link[rel=stylesheet]:not([media=print])")]
            read_page(page, content, "".join(style_sheet(_linked_part(name, link)) for link in links))
    return content


def _linked_part(linking_part: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(linking_part), unquote(link)))


def _locked_parts(package: Package) -> set[str]:
    """Fonts are often listed too, in a book whose text is open."""
    encryption = package.optional_xml("META-INF/encryption.xml")
    return {unquote(one.get("URI", "")) for one in encryption.iter("{*}CipherReference")}
