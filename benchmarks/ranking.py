"""How often a search finds a passage that answers, on the tuning questions, and its CPU time. Prints a table."""

import argparse
import logging
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.ranking_sets import Corpus, Place, corpora
from bidaf_keras.retrieval.retriever import Hit, Retriever
from bidaf_keras.text.tokens import Tokenized

_DEPTH = 10


def _is_right(hit: Hit, right: set[Place], corpus: Corpus) -> bool:
    """Only the text that the reader is given counts, and not that of its copies."""
    passages = corpus.documents[hit.passage.position].passages
    numbers = [number for owner, number in right if owner == hit.passage.position]
    return any(passages.passage(number).content.text in hit.passage.content.text for number in numbers)


def report(sets: Iterable[Corpus]) -> None:
    rows = defaultdict(list)
    for corpus in sets:
        retriever = Retriever(corpus.documents)
        retriever.search(Tokenized.of("What is it?"), 1)  # makes the index
        for question, right in corpus.questions:
            started = time.process_time()
            hits = retriever.search(Tokenized.of(question), _DEPTH).hits
            milliseconds = 1000 * (time.process_time() - started)
            found = [_is_right(hit, right, corpus) for hit in hits]
            rows[corpus.group].append((found[0], any(found[:3]), any(found), milliseconds))
    print(f"| Set | Questions | First | In the first 3 | In the first {_DEPTH} | ms |")
    for group, results in rows.items():
        *shares, milliseconds = np.mean(results, axis=0)
        print(f"| {group} | {len(results):,} |", *(f"{share:.1%} |" for share in shares), f"{milliseconds:.1f} |")


def parse_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="as for benchmarks/question_sets.py")
    parser.add_argument("root", type=Path, help="as for benchmarks/ranking_sets.py")
    logging.getLogger("bidaf_keras").setLevel(logging.ERROR)  # manuals are full of pictures
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    report(corpora(arguments.data, arguments.root))
