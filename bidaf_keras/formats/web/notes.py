"""Finds a web page's footnotes, which stand far from the sentences that they belong to."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bidaf_keras.formats.web.parsing import BLOCKS

# What Sphinx, DocBook, Pandoc, Markdown, Word, LibreOffice and e-books call a note.
_NOTE_NAME = re.compile(r"footnote|endnote|rearnote|^_?(?:ftn|edn)|^fn[-:\d]", re.IGNORECASE)
_NAMING_ATTRIBUTES = ("id", "name", "class", "role", "epub:type")
_MARK = re.compile(r"\[?(?:[\w*†‡§]{1,3}|note \d+)\]?")
_NEVER_A_NOTE = ("body", "main", "article", "section", "ol", "ul", "dl", "h1", "h2", "h3", "h4", "h5", "h6")
_MAX_NOTE_CHARACTERS = 5000


class Notes:
    """A page's notes. Elements are known by their `mem_id`.

    Attributes:
        by_mark: For each link that is a note's mark, the note.
        moved: The notes, which are not to be read where they stand.
        ways_back: The links in notes that repeat a mark and lead back to it.
        words: Those of the notes that have been read, since one may be cited many times.
    """

    def __init__(self, page: LexborHTMLParser) -> None:
        self.by_mark: dict[int, list[LexborNode]] = {}
        self.moved: set[int] = set()
        self.ways_back: set[int] = set()
        self.words: dict[int, str] = {}
        self.is_being_read = False
        links = [link for link in page.css('a[href^="#"]:not(.headerlink)') if is_mark(link.text(strip=True))]
        if not links:
            return
        targets = {node.id or node.attributes.get("name"): node for node in reversed(page.css("[id], a[name]"))}
        names = [(link.attributes["href"] or "")[1:] for link in links]
        notes = {name: _note_at(targets[name]) for name in set(names) if name in targets}
        for link, name in zip(links, names, strict=True):
            if (note := notes.get(name)) and not self._is_in_a_note(link, note):
                self.by_mark[link.mem_id] = note
                self.moved.update(node.mem_id for node in note)
        marks = {link.id or link.attributes.get("name") for link in links if link.mem_id in self.by_mark}
        self.ways_back.update(link.mem_id for link, name in zip(links, names, strict=True) if name in marks)

    def _is_in_a_note(self, link: LexborNode, note: list[LexborNode]) -> bool:
        """Such a link leads back to the mark."""
        ancestor = link.parent
        while ancestor is not None:
            if ancestor.mem_id in self.moved or ancestor.mem_id == note[0].mem_id:
                return True
            ancestor = ancestor.parent
        return False


def is_mark(words: str) -> bool:
    return bool(_MARK.fullmatch(words))


def _note_at(target: LexborNode) -> list[LexborNode]:
    """The elements that make up the note which a link leads to, or none if it is no note."""
    note: LexborNode | None = target
    while note is not None and note.tag not in BLOCKS:
        note = note.parent
    if note is None or note.tag in _NEVER_A_NOTE or not _is_named_a_note(target, note):
        return []
    if note.tag == "dt":  # the mark is the term, and the note its description
        description = note.next
        while description is not None and not description.is_element_node:
            description = description.next
        return [note, description] if description is not None and description.tag == "dd" else []
    return [note] if len(note.text()) <= _MAX_NOTE_CHARACTERS else []


def _is_named_a_note(target: LexborNode, note: LexborNode) -> bool:
    named = [target, note.parent] if note.tag == "dt" and note.parent is not None else [target]
    names = [node.attributes.get(attribute) or "" for node in named for attribute in _NAMING_ATTRIBUTES]
    is_the_mark = any("ref" in name.lower() for name in names)
    return not is_the_mark and any(_NOTE_NAME.search(name) for name in names)
