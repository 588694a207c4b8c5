"""The inverted index on disk, and the counts of its words and terms.

Documents are grouped in blocks, and a row holds one term's postings in one block. So a change to a document rewrites a
bounded amount, and removes it at once: every count is always that of a fresh build. Postings hold plain frequencies,
so the ranking's weights are no part of the format.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import count, pairwise

import numpy as np

from bidaf_keras.retrieval.bm25 import Postings
from bidaf_keras.retrieval.index import positions_in
from bidaf_keras.retrieval.saved.database import IN_LIST, Database
from bidaf_keras.retrieval.saved.faults import Damaged
from bidaf_keras.text.stems import stem_words

BLOCK_PASSAGES = 20_000
IN_NAME = -1  # in place of a passage's number, for a term of the page's name or title
ENTRY = np.dtype([("document", "<u4"), ("passage", "<i4"), ("frequency", "<u2")])

_TERMS_IN_BLOCK = 1 << 32  # a row's key is its block times this, plus its term
_CHECKSUM_BYTES = 4


def read_postings(database: Database, blocks: Sequence[int], terms: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The term of each entry, and the entries."""
    keys = (block * _TERMS_IN_BLOCK + term for block in blocks for term in terms)
    rows = database.select(f"SELECT key, entries FROM postings WHERE key {IN_LIST}", keys)
    parts = [memoryview(record)[_CHECKSUM_BYTES:] for _, record in rows]
    if any(record[:_CHECKSUM_BYTES] != _checksum(part) for (_, record), part in zip(rows, parts, strict=True)):
        raise Damaged(database.folder, "a checksum is wrong")
    row_terms = np.array([key % _TERMS_IN_BLOCK for key, _ in rows], np.int32)
    sizes = np.array([len(part) // ENTRY.itemsize for part in parts], np.int64)
    return row_terms.repeat(sizes), np.frombuffer(b"".join(parts), ENTRY)


def add_documents(database: Database, block: int, documents: Sequence[int]) -> None:
    terms, entries = _count(database, documents, sign=1)
    old_terms, old_entries = read_postings(database, [block], np.unique(terms).tolist())
    _write(database, block, np.concatenate([old_terms, terms]), np.concatenate([old_entries, entries]))


def remove_documents(database: Database, block: int, documents: Sequence[int]) -> None:
    touched = np.unique(_count(database, documents, sign=-1)[0])
    terms, entries = read_postings(database, [block], touched.tolist())
    stays = ~np.isin(entries["document"], documents)
    _write(database, block, terms[stays], entries[stays])
    emptied = np.setdiff1d(touched, terms[stays]).tolist()
    database.change("DELETE FROM postings WHERE key = ?", ([block * _TERMS_IN_BLOCK + term] for term in emptied))


def _write(database: Database, block: int, terms: np.ndarray, entries: np.ndarray) -> None:
    by_term = np.argsort(terms, kind="stable")
    distinct, firsts = np.unique(terms[by_term], return_index=True)
    data = entries.take(by_term).tobytes()
    parts = (data[start:end] for start, end in pairwise([*(firsts * ENTRY.itemsize).tolist(), len(data)]))
    keys = (block * _TERMS_IN_BLOCK + term for term in distinct.tolist())
    records = (_checksum(part) + part for part in parts)
    database.change("INSERT OR REPLACE INTO postings VALUES (?, ?)", zip(keys, records, strict=True))


def _count(database: Database, documents: Sequence[int], sign: int) -> tuple[np.ndarray, np.ndarray]:
    """Adds the documents to the counts, or takes them off, and gives their postings as `read_postings` does.

    A word or a term is kept while it has `uses`, which count the documents and names that have it.
    """
    splits = [database.split(document) for document in documents]
    names = [[*summary.name_stems, *summary.title_stems] for summary in map(database.summary, documents)]
    word_ids: dict[str, int] = defaultdict(count().__next__)
    renumberings = [np.array([word_ids[word] for word in split.spellings], np.int32) for split in splits]
    words = [renumbering[split.words] for renumbering, split in zip(renumberings, splits, strict=True)]
    term_of_word = _terms_of_words(database, list(word_ids))
    name_terms = _terms_of_stems(database, [stem for stems in names for stem in stems])

    terms, entries = [], []
    for document, split, own_words in zip(documents, splits, words, strict=True):
        positions, lengths = positions_in(split.ranges)
        passages = np.arange(len(lengths)).repeat(lengths.sum(axis=1))
        postings = Postings.counted(term_of_word[own_words[positions]], passages)
        terms.append(postings.terms)
        entries.append(_entries(document, postings.rows, postings.frequencies))
    passage_terms, passage_entries = np.concatenate(terms), np.concatenate(entries)

    word_uses = np.bincount(np.concatenate(renumberings), minlength=len(word_ids))
    word_counts = np.bincount(np.concatenate(words), minlength=len(word_ids))
    database.change(
        "INSERT INTO words VALUES (?, ?, ?, ?) "
        "ON CONFLICT (word) DO UPDATE SET uses = uses + excluded.uses, count = count + excluded.count",
        zip(word_ids, term_of_word.tolist(), (sign * word_uses).tolist(), (sign * word_counts).tolist(), strict=True),
    )
    uses = np.bincount(np.concatenate([term_of_word.repeat(word_uses), name_terms]))
    holders = np.bincount(passage_terms, minlength=len(uses))
    counts = np.bincount(passage_terms, passage_entries["frequency"], len(uses)).astype(np.int64)
    used = np.flatnonzero(uses)
    database.change(
        "UPDATE terms SET uses = uses + ?, passages = passages + ?, count = count + ? WHERE id = ?",
        np.stack([sign * uses[used], sign * holders[used], sign * counts[used], used], axis=1).tolist(),
    )
    if sign < 0:
        database.select(f"DELETE FROM words WHERE uses = 0 AND word {IN_LIST}", word_ids)
        database.select(f"DELETE FROM terms WHERE uses = 0 AND id {IN_LIST}", used.tolist())

    named = np.repeat(documents, list(map(len, names)))
    name_entries = _entries(named, np.full(len(named), IN_NAME), 1)
    return np.concatenate([passage_terms, name_terms]), np.concatenate([passage_entries, name_entries])


def _terms_of_words(database: Database, words: list[str]) -> np.ndarray:
    """A word keeps the term that it was stored with, so a removal undoes an addition even under another stemmer."""
    terms = dict(database.select(f"SELECT word, term FROM words WHERE word {IN_LIST}", words))
    new = [word for word in words if word not in terms]
    terms.update(zip(new, _terms_of_stems(database, stem_words(new)).tolist(), strict=True))
    return np.array([terms[word] for word in words], np.int32)


def _terms_of_stems(database: Database, stems: list[str]) -> np.ndarray:
    distinct = sorted(set(stems))
    database.select("INSERT OR IGNORE INTO terms (stem) SELECT value FROM json_each(?)", distinct)
    terms = dict(database.select(f"SELECT stem, id FROM terms WHERE stem {IN_LIST}", distinct))
    return np.array([terms[stem] for stem in stems], np.int32)


def _entries(documents: np.ndarray | int, passages: np.ndarray, frequencies: np.ndarray | int) -> np.ndarray:
    entries = np.empty(len(passages), ENTRY)
    entries["document"], entries["passage"] = documents, passages
    entries["frequency"] = np.minimum(frequencies, np.iinfo(np.uint16).max)
    return entries


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES, "little")
