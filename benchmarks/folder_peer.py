"""The usual way to ask a folder: a transformer re-ranks the best passages, and RoBERTa reads the first few.

Both run in int8. They get all that our reader gets: its loaders, its ranking, each passage's page and heading, and
answers that are widened to whole paths, options and commands.
"""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.peer import MAX_ANSWER_PIECES, Transformer
from bidaf_keras import Answer, Collection
from bidaf_keras.answering.decoding import spans_best_first
from bidaf_keras.documents.passages import Passage
from bidaf_keras.formats.layout import BARRIER
from bidaf_keras.text.tokens import Tokenized

_RERANKED = 30
_READ = 3
_RERANKER_WEIGHT = 1.0  # the best of six on the tuning part


class FolderPeer:
    def __init__(self, graphs: Path) -> None:
        """Writes the graphs into that folder first, if they are not there. That needs the `teacher` extra."""
        if not (graphs / "reader/int8.onnx").exists():
            command = [sys.executable, "-m", "benchmarks.peer_graphs", "--for-folders", str(graphs)]
            subprocess.run(command, check=True, stdout=sys.stderr)
        self._reranker = Transformer(graphs / "reranker/int8.onnx")
        self._reader = Transformer(graphs / "reader/int8.onnx")

    def answer(self, question: str, context: Collection) -> Answer:
        """Its score is RoBERTa's own chance of the span against "no answer"."""
        hits = context.retriever.search(Tokenized.of(question), _RERANKED, headings=True).hits
        reranked = [(self.relevance(question, hit.passage), hit.passage) for hit in hits]
        reranked.sort(key=lambda pair: -pair[0])
        answers = []
        for relevance, passage in reranked[:_READ]:
            log_odds, answer = self.read(question, passage)
            answers.append((log_odds + _RERANKER_WEIGHT * relevance, answer))
        return max(answers, key=lambda pair: pair[0])[1]

    def relevance(self, question: str, passage: Passage) -> float:
        _, [score] = self._reranker.run(question, _text(passage))
        return float(score[0])

    def read(self, question: str, passage: Passage) -> tuple[float, Answer]:
        """The passage's best span, and its log-odds against "no answer"."""
        pieces, (start, end) = self._reader.run(question, _text(passage))
        first = pieces.sequence_ids.index(1)
        starts, ends = np.array(pieces.offsets[first:-1]).T
        offsets = passage.content.offsets
        first_tokens = offsets[:, 1].searchsorted(starts, side="right").clip(max=len(offsets) - 1)
        last_tokens = np.maximum(offsets[:, 0].searchsorted(ends) - 1, first_tokens)
        span = next(spans_best_first(start[first:-1], end[first:-1], MAX_ANSWER_PIECES, passage.segments[first_tokens]))
        log_odds = span.logit - float(start[0] + end[0])
        low, high = int(passage.bounds[first_tokens[span.start], 0]), int(passage.bounds[last_tokens[span.end], 1])
        document, score = passage.document, 1 / (1 + math.exp(-log_odds))
        return log_odds, Answer(document.text[low:high], score, low, high, document.source, document=passage.position)


def _text(passage: Passage) -> str:
    return passage.content.text.replace(BARRIER, " ")
