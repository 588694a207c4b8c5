"""One self-contained HTML page that shows how an answer was found."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from bidaf_keras.answering.answers import Answer, to_answers
from bidaf_keras.answering.candidates import Candidate, best_candidates
from bidaf_keras.answering.decoding import log_total
from bidaf_keras.answering.reader import Reader
from bidaf_keras.answering.requests import Context, Request
from bidaf_keras.documents.quoting import quote_passage
from bidaf_keras.formats.layout import BARRIER
from bidaf_keras.runtimes.runtime import Runtime

_TEMPLATE = Path(__file__).with_name("explanation.html")
_THIN_SPACE = "\u2009"  # where markup stood, so that the words beside it do not run together


def render_explanation(reader: Reader, question: str, context: Context) -> str:
    finder = reader.finder
    request = finder.request(question, context)
    [candidate] = best_candidates(request, finder.read([request])[0], finder.runtime.config, k=1)
    [answer] = to_answers([candidate], finder.runtime, min_score=0)
    return explain(finder.runtime, question, request, candidate, answer, candidate.passage.document.source)


def explain(
    runtime: Runtime, question: str, request: Request, candidate: Candidate, answer: Answer, source: str | None
) -> str:
    """The page for any one of a request's answers."""
    asked, passage = request.question, candidate.passage
    pair = (asked, passage.content)
    similarity = runtime.similarity(pair)  # (T, J)
    start, end = (np.exp(side - log_total(side, runtime.config.no_answer)) for side in runtime.logits([pair])[0])

    tokens = _tokens(candidate, has_answer=bool(answer.answer))
    to_context = _softmax(similarity.max(axis=1))
    columns = zip(tokens, start, end, to_context, _softmax(similarity), strict=True)
    for token, start_chance, end_chance, weight, to_question in columns:
        token.update(start=start_chance, end=end_chance, weight=weight, to_question=to_question)

    body = passage.bounds[passage.body_start :]
    span = int(body.min()), int(body.max())
    template = jinja2.Template(_TEMPLATE.read_text("utf-8"), autoescape=True, trim_blocks=True)
    return template.render(
        question=question,
        question_tokens=[asked.text[first:last] for first, last in asked.offsets],
        answer=answer,
        source=source,
        quotation=quote_passage(passage.document, span, mark=(answer.start, answer.end)),
        tokens=tokens,
        heaviest=to_context.max(),
        config=runtime.config,
    )


def _tokens(candidate: Candidate, has_answer: bool) -> list[dict[str, Any]]:
    """Each token of the prose, with the space between it and the one before."""
    passage, prose = candidate.passage, candidate.passage.content.text
    spans = passage.content.offsets.tolist()
    previous_ends = [spans[0][0], *(end for _, end in spans[:-1])]
    starts = passage.bounds[:, 0]
    in_answer = has_answer & (passage.segments >= 0) & (candidate.start <= starts) & (starts < candidate.end)
    return [
        {
            "text": prose[start:end],
            "gap": prose[previous_end:start].replace(BARRIER, _THIN_SPACE),
            "in_answer": is_marked,
        }
        for (start, end), previous_end, is_marked in zip(spans, previous_ends, in_answer, strict=True)
    ]


def _softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
