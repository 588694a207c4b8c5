"""A reader for Haystack's pipelines."""

import math
import os
from collections.abc import Sequence
from typing import Any

from bidaf_keras.answering.answers import Answer
from bidaf_keras.answering.reader import Reader
from bidaf_keras.errors import require_extra
from bidaf_keras.text.tokens import is_blank

require_extra("haystack", "BiDAFReader", "haystack")

import haystack  # noqa: E402

# ExtractiveReader's settings for its transformer.
_IGNORED = (
    "answers_per_seq",
    "calibration_factor",
    "device",
    "max_batch_size",
    "max_seq_length",
    "model_kwargs",
    "overlap_threshold",
    "stride",
    "token",
)


@haystack.component
class BiDAFReader:
    """Stands in for Haystack's `ExtractiveReader`.

    Args:
        model: As for `Reader.load`, by name, path or address, so that a pipeline can be saved.
        top_k: The most answers to give.
        score_threshold: Answers that score lower are left out.
        no_answer: Add an answer whose `data` is None, with the chance that none of the others is right.
        provider: As for `Reader.load`.
        ignored: `ExtractiveReader`'s settings for its transformer, such as `stride` and `device`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = "bundled",
        *,
        top_k: int = 20,
        score_threshold: float | None = None,
        no_answer: bool = True,
        provider: str = "auto",
        **ignored: Any,
    ) -> None:
        if unknown := sorted(ignored.keys() - _IGNORED):
            raise TypeError(f"A BiDAFReader takes no argument {unknown[0]!r}.")
        self.model = os.fspath(model) if isinstance(model, str | os.PathLike) else [os.fspath(one) for one in model]
        self.top_k = top_k
        self.score_threshold = score_threshold
        self.no_answer = no_answer
        self.provider = provider
        self._reader: Reader | None = None

    def warm_up(self) -> None:
        """Load the model. The first `run` does so otherwise."""
        self._loaded_reader()

    def to_dict(self) -> dict[str, Any]:
        names = ("model", "top_k", "score_threshold", "no_answer", "provider")
        return haystack.default_to_dict(self, **{name: getattr(self, name) for name in names})

    @haystack.component.output_types(answers=list[haystack.ExtractedAnswer])
    def run(
        self,
        query: str,
        documents: list[haystack.Document],
        top_k: int | None = None,
        score_threshold: float | None = None,
        no_answer: bool | None = None,
        max_seq_length: int | None = None,
        stride: int | None = None,
        max_batch_size: int | None = None,
        answers_per_seq: int | None = None,
        overlap_threshold: float | None = None,
    ) -> dict[str, list[haystack.ExtractedAnswer]]:
        """The answers, best first. Three settings override the reader's own, and the last five have no effect."""
        top_k = self.top_k if top_k is None else top_k
        score_threshold = self.score_threshold if score_threshold is None else score_threshold
        no_answer = self.no_answer if no_answer is None else no_answer

        with_text = [one for one in documents if one.content and not is_blank(one.content)]
        if not with_text:
            return {"answers": []}
        found = self._loaded_reader().top_answers(query, [one.content or "" for one in with_text], top_k)
        answers = [_extracted(query, one, with_text[one.document]) for one in found if one.document is not None]
        if no_answer:
            chance = math.prod(1 - answer.score for answer in answers)  # as ExtractiveReader defines it
            answers.append(haystack.ExtractedAnswer(query=query, score=chance))
            answers.sort(key=lambda answer: -answer.score)
        return {"answers": [answer for answer in answers if answer.score >= (score_threshold or 0)]}

    def _loaded_reader(self) -> Reader:
        if self._reader is None:
            self._reader = Reader.load(self.model, provider=self.provider)
        return self._reader


def _extracted(query: str, answer: Answer, document: haystack.Document) -> haystack.ExtractedAnswer:
    meta = dict(document.meta)
    if isinstance(meta.get("page_number"), int):  # the page that a piece from Haystack's splitter begins on
        meta["answer_page_number"] = meta["page_number"] + (document.content or "").count("\f", 0, answer.start)
    span = haystack.ExtractedAnswer.Span
    return haystack.ExtractedAnswer(
        query=query,
        score=answer.score,
        data=answer.answer,
        document=document,
        document_offset=span(answer.start, answer.end),
        context=answer.sentence,
        context_offset=span(answer.start - answer.sentence_start, answer.end - answer.sentence_start),
        meta=meta,
    )
