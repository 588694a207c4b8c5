"""Folds the passages that say the same into one, so that the reader does not spend its time on repeats."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache

import numpy as np

from bidaf_keras.documents.document import Document
from bidaf_keras.retrieval.short_list import ShortList

_ADDED_WORDS = 0.2  # the share of its distinct words that markup may give a passage


def fold_copies(
    order: Sequence[int], listed: ShortList, documents: Sequence[Document], originals: np.ndarray
) -> dict[int, list[int]]:
    """The rows of the short list that are no copy of one before them in `order`, each with the rows of its copies.

    A copy has the same text and heading. Or it is from the same page in another format, where passages are cut and
    marked up otherwise, and adds few words and no number. Anything else may differ in the very fact that is asked for.
    """
    owners, numbers = listed.documents.tolist(), listed.numbers.tolist()
    pages = originals[listed.documents].tolist()
    texts = listed.words.texts()

    @cache
    def wording(row: int) -> tuple[str, str]:
        return documents[owners[row]].passages.wording(numbers[row])

    @cache
    def words(row: int) -> set[int]:
        return set(texts[row])

    def is_copy(row: int, other: int) -> bool:
        if texts[row] == texts[other] and wording(row) == wording(other):
            return True
        if pages[row] != pages[other] or owners[row] == owners[other]:
            return False
        added = words(row) - words(other)
        adds_few = len(added) < _ADDED_WORDS * len(words(row))
        return adds_few and not any(listed.spellings.texts[word][0].isdigit() for word in added)

    kept: dict[int, list[int]] = {}
    alike: dict[Hashable, list[int]] = defaultdict(list)  # the kept rows, by their words and by their page
    for row in order:
        same_words, same_page = alike[texts[row]], alike[pages[row]]
        first = next((other for other in same_words + same_page if is_copy(row, other)), None)
        if first is None:
            kept[row] = []
            same_words.append(row)
            same_page.append(row)
        else:
            kept[first].append(row)
    return kept
