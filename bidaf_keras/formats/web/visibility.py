"""Which parts of a web page are not its content: furniture, and what is struck out or hidden for good."""
# ruff: noqa: SIM905  (long lists of names read best as text)

import re
from collections import Counter
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

Attributes = dict[str, str | None]

_FURNITURE_TAGS = frozenset(
    """
    audio canvas datalist iframe nav noscript object rp rt script style template video
    """.split()
)
_UNDRAWN_TAGS = frozenset(["defs", "desc", "metadata", "symbol", "title"])  # within an SVG picture
_STRUCK_TAGS = frozenset(["del", "x-s", "x-strike"])
_UNREAD_TAGS = _FURNITURE_TAGS | _UNDRAWN_TAGS | _STRUCK_TAGS
_ROLES = frozenset(
    """
    banner contentinfo doc-backlink doc-noteref doc-pagebreak doc-toc menu menubar navigation search
    """.split()
)
# As DocBook, Sphinx, MediaWiki and common themes name them. An icon font draws a word as a picture.
_CLASSES = frozenset(
    """
    breadcrumb breadcrumbs footer footnote-back footnote-backref headerlink list-of-examples list-of-figures
    list-of-tables material-icons material-icons-outlined material-symbols-outlined mw-editsection nav navbar navbox
    navfooter navheader skip-link sphinxsidebar table-of-contents toc toctree-wrapper
    """.split()
)
_IDS = ("toc", "nav", "navbar")  # no more, since Sphinx names a section after its title, which may be "Footer"
# In these, a header or a footer gives the author, the date or the small print, and is not the site's.
_WORKS = ("article", "blockquote", "figure", "section")
_MIN_LINKS = 3
_MOSTLY = 0.9

_HIDING = re.compile(r"display:none|visibility:(?:hidden|collapse)|mso-hide:all|(?<![\w-])(?:left|top):-\d{4,}px")
_PANEL_CLASS = re.compile(r"accordion|answer|collaps|panel|tab-?(?:pane|content)")
_OPENERS = ("aria-controls", "data-target", "data-bs-target")
_TITLES = frozenset("dt h1 h2 h3 h4 h5 h6 legend summary td th".split())

_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_PART = re.compile(r"([^{}]*+)([{}]|\Z)")
_CLASS_MENTION = re.compile(r"\.([\w-]++)")
_CLASS_SELECTOR = re.compile(r"[a-z0-9]*+\.([\w-]++)")
_SHIFT = re.compile(r"(?<![\w-])top:(?P<upwards>-?)0?\.0*[1-9]\d*em")


class Visibility:
    def __init__(self, page: LexborHTMLParser, linked_css: str) -> None:
        self._page = page
        css = linked_css + "".join(sheet.text() for sheet in page.css("style:not([media=print])"))
        has_scripts = bool(css) and page.css_first("script, [onclick]") is not None
        self._class_styles = _class_styles(css, has_scripts)

    def style(self, attributes: Attributes) -> str:
        """An element's declarations, in lower case and without spaces."""
        style = attributes.get("style")
        style = _declarations(style) if style else ""
        if self._class_styles and (classes := attributes.get("class")):
            style += "".join([self._class_styles.get(name, "") for name in classes.lower().split()])
        return style

    def is_unread(self, node: LexborNode, tag: str, attributes: Attributes, style: str) -> bool:
        if tag in _UNREAD_TAGS:
            return True
        if attributes and (_is_furniture(attributes) or "line-through" in style or self.is_hidden(node, attributes)):
            return True
        if tag == "footer":
            return not _is_within(node, _WORKS)
        if tag == "header":
            return node.css_first("h1, h2, h3, h4, h5, h6") is None and not _is_within(node, (*_WORKS, "main"))
        if tag == "dialog":
            return "open" not in attributes
        if tag == "button":
            return not _is_title(node, attributes)
        return tag in ("ul", "ol") and _is_contents(node)

    def is_hidden(self, node: LexborNode, attributes: Attributes) -> bool:
        """Whether it is out of sight, with no way for a reader to open it."""
        is_closed = attributes.get("hidden", "until-found") != "until-found"
        if not is_closed and (self._class_styles or "style" in attributes):
            is_closed = bool(_HIDING.search(self.style(attributes)))
        return is_closed and not self._can_be_opened(node, attributes)

    def _can_be_opened(self, node: LexborNode, attributes: Attributes) -> bool:
        if attributes.get("id") in self._opened_ids or attributes.get("role") in ("tabpanel", "region"):
            return True
        if _PANEL_CLASS.search((attributes.get("class") or "").lower()):
            return True
        above = node.prev
        while above is not None and not above.is_element_node:
            above = above.prev
        if above is None or node.tag not in ("div", "dd", "p", "section", "ul", "ol"):
            return False
        return above.css_first("button:not([type=submit]), [aria-expanded], [onclick]") is not None

    @cached_property
    def _opened_ids(self) -> set[str]:
        ids = set()
        for opener in self._page.css(", ".join(f"[{name}]" for name in (*_OPENERS, "data-toggle", "data-bs-toggle"))):
            for name in (*_OPENERS, "href"):
                ids.update((opener.attributes.get(name) or "").replace("#", "").split())
        return ids


def _is_furniture(attributes: Attributes) -> bool:
    classes = attributes.get("class")
    if classes and not _CLASSES.isdisjoint(classes.lower().split()):
        return True
    if classes and "icon" in classes and attributes.get("aria-hidden") == "true":
        return True
    return attributes.get("id") in _IDS or attributes.get("role") in _ROLES


def _is_within(node: LexborNode, tags: tuple[str, ...]) -> bool:
    ancestor = node.parent
    while ancestor is not None and ancestor.tag not in tags:
        ancestor = ancestor.parent
    return ancestor is not None


def _is_title(button: LexborNode, attributes: Attributes) -> bool:
    """Whether a button names what it opens, as an accordion's does, and is no mere "Send" or "Copy"."""
    if button.parent is not None and button.parent.tag in _TITLES:
        return True
    opens_something = "aria-expanded" in attributes or any(name in attributes for name in _OPENERS)
    is_a_question = button.text(strip=True).endswith("?")
    return opens_something or is_a_question or bool(_PANEL_CLASS.search(attributes.get("class") or ""))


def _is_contents(listing: LexborNode) -> bool:
    """Whether a list holds nothing but links to places in the same page."""
    links = listing.css('a[href^="#"]')
    if len(links) < _MIN_LINKS:
        return False
    return sum(len(link.text(strip=True)) for link in links) > _MOSTLY * len(listing.text(strip=True))


def _declarations(css: str) -> str:
    """Small type that is moved off the baseline by `top` is said to be raised or lowered in the usual way."""
    declarations = "".join(css.lower().split())
    if "vertical-align:baseline" in declarations and (shift := _SHIFT.search(declarations)):
        declarations += ";vertical-align:super" if shift["upwards"] else ";vertical-align:sub"
    return declarations


@lru_cache(maxsize=1)  # a book's pages share their style sheets
def _class_styles(css: str, has_scripts: bool) -> dict[str, str]:
    """What style sheets say of each plain class, if it strikes out, raises, lowers or hides."""
    css = _CSS_COMMENT.sub("", css).lower()
    mentions = Counter(_CLASS_MENTION.findall(css)) if "{" in css else Counter()
    styles: dict[str, str] = {}
    open_rules: list[str] = []
    for words, brace in _CSS_PART.findall(css):
        if brace == "{":
            open_rules.append(words)
        elif open_rules:
            selectors, declarations = open_rules.pop(), _declarations(words)
            for selector in [] if open_rules else selectors.split(","):  # one inside @media does not always hold
                if not (plain := _CLASS_SELECTOR.fullmatch(selector.strip())):
                    continue
                # A script or another rule may show what this one hides.
                may_be_shown = has_scripts or mentions[plain[1]] > 1
                kept = _HIDING.sub("", declarations) if may_be_shown else declarations
                if "line-through" in kept or "vertical-align:su" in kept or _HIDING.search(kept):
                    styles[plain[1]] = f";{kept}"
    return styles
