"""The parts of a web page that are not its content."""
# ruff: noqa: SIM905  (long lists of names read best as text)

from selectolax.lexbor import LexborNode

_TAGS = frozenset(
    """
    audio button canvas dialog footer iframe nav noscript object script select style svg template textarea video
    """.split()
)
_ROLES = frozenset(
    """
    banner contentinfo doc-backlink doc-noteref doc-toc menu menubar navigation search
    """.split()
)
# Classes and ids, as DocBook, Sphinx, MediaWiki and common themes name them.
_NAMES = frozenset(
    """
    breadcrumb breadcrumbs footer headerlink list-of-examples list-of-figures list-of-tables mw-editsection nav
    navbar navbox navfooter navheader skip-link sphinxsidebar table-of-contents toc toctree-wrapper
    """.split()
)
_MIN_LINKS = 3


def is_furniture(node: LexborNode) -> bool:
    tag, attributes = node.tag, node.attributes
    if tag in _TAGS or (attributes and _is_marked(attributes)):
        return True
    if tag == "header":
        return node.css_first("h1, h2, h3") is None
    if tag in ("sup", "a"):  # a footnote's number
        return node.css_first("a" if tag == "sup" else "sup") is not None and len(node.text()) < 8
    return tag in ("ul", "ol") and _is_contents(node)


def _is_marked(attributes: dict[str, str | None]) -> bool:
    # Sphinx names a section after its title, and one may well be about footers.
    classes = (attributes.get("class") or "").lower().split()
    is_named = attributes.get("id") in ("toc", "nav", "navbar") or not _NAMES.isdisjoint(classes)
    style = (attributes.get("style") or "").replace(" ", "")
    is_hidden = attributes.get("hidden", "until-found") != "until-found" or "display:none" in style
    return is_named or is_hidden or attributes.get("role") in _ROLES


def _is_contents(listing: LexborNode) -> bool:
    """Whether a list holds nothing but links to places in the same page."""
    links = listing.css('a[href^="#"]')
    if len(links) < _MIN_LINKS:
        return False
    return sum(len(link.text(strip=True)) for link in links) > 0.9 * len(listing.text(strip=True))
