"""Exact match and F1, as SQuAD 1.1 and 2.0 define them, and by character for Chinese and Japanese."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

from bidaf_keras.data.examples import Example
from bidaf_keras.errors import BiDAFError

_DROP_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_HAN_OR_KANA = re.compile(r"([\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af])")


def _units(answer: str, by_character: bool) -> list[str]:
    answer = answer.lower().translate(_DROP_PUNCTUATION)
    if by_character:
        answer = "".join(character for character in answer if unicodedata.category(character)[0] != "P")
        answer = _HAN_OR_KANA.sub(r" \1 ", answer)
    return _ARTICLE.sub(" ", answer).split()


def is_unspaced(text: str) -> bool:
    """Whether the text is mostly Chinese or Japanese. An English text that quotes some is not."""
    sample = text[:1000]
    return not sample.isascii() and len(_HAN_OR_KANA.findall(sample)) > len(sample.split()) / 2


def score_answer(prediction: str, example: Example, squad2: bool = False) -> tuple[float, float]:
    """(exact match, F1) from 0 to 1, against the best of the example's answers."""
    by_character = is_unspaced(example.context)
    predicted = _units(prediction, by_character)
    golds = [_units(answer, by_character) for answer in example.answers or ()]
    if squad2 or not golds:
        # SQuAD 2.0 drops answers that normalise to nothing, and gives full marks for nothing against nothing.
        golds = [gold for gold in golds if gold]
        if not golds:
            return float(not predicted), float(not predicted)
    overlaps = [(Counter(predicted) & Counter(gold)).total() for gold in golds]
    f1 = max(shared and 2 * shared / (len(predicted) + len(gold)) for shared, gold in zip(overlaps, golds, strict=True))
    return float(predicted in golds), float(f1)


def check_labelled(examples: Sequence[Example]) -> None:
    for example in examples:
        if example.answers is None:
            raise BiDAFError(f"Question {example.id!r} has no answer field, so the data cannot be scored.")


def check_distinct_ids(examples: Sequence[Example]) -> None:
    [(commonest, count)] = Counter(example.id for example in examples).most_common(1)
    if count > 1:
        raise BiDAFError(f"{count} questions share the id {commonest!r}. Make the ids distinct, or remove them.")


def score_answers(predictions: Sequence[str | None], examples: Sequence[Example]) -> dict[str, float]:
    """Scores in percent, for one prediction an example. A missing prediction (None) scores 0."""
    check_labelled(examples)
    squad2 = not all(example.answers for example in examples)
    scores = [
        (0.0, 0.0) if prediction is None else score_answer(prediction, example, squad2)
        for prediction, example in zip(predictions, examples, strict=True)
    ]
    result = _summary(scores)
    if squad2:
        for prefix, answerable in (("answerable_", True), ("unanswerable_", False)):
            part = [score for score, e in zip(scores, examples, strict=True) if bool(e.answers) == answerable]
            result |= _summary(part, prefix) if part else {}
    if missing := sum(prediction is None for prediction in predictions):
        result["missing"] = missing
    return result


def score_predictions(predictions: Mapping[str, str], examples: Sequence[Example]) -> dict[str, float]:
    check_distinct_ids(examples)
    return score_answers([predictions.get(example.id) for example in examples], examples)


def _summary(scores: list[tuple[float, float]], prefix: str = "") -> dict[str, float]:
    exact_match, f1 = (100 * sum(column) / len(scores) for column in zip(*scores, strict=True))
    return {f"{prefix}exact_match": exact_match, f"{prefix}f1": f1, f"{prefix}total": len(scores)}
