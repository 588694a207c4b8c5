"""Stores the teachers' labels for some sets: likely spans, wrong passages and their scores. Needs a GPU."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from bidaf_keras.support.atomic import new_file
from scripts.training_data.pairs import DEVICE, Pairs
from scripts.training_data.sets import LOGIT_STEP, QuestionSet, labels_file, load_set
from scripts.training_data.train_teacher import TEACHER
from scripts.training_data.wrong_passages import NO_PASSAGE, wrong_passages

RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

# Questions that come round more often in training get more wrong passages.
_WRONG_PASSAGES = {"manuals-dev": 8, "manuals": 8, "generated": 3, "squad": 3, "people": 3, "tables": 3}
# Elsewhere a wrong passage seldom answers in other words, so passages need no scores.
_WITH_PASSAGE_SCORES = ("manuals", "manuals-dev", "generated")
_SLOTS = 8
_PASSAGE_PIECES = 384


class Teachers:
    def __init__(self, reader: Path, ranker: str) -> None:
        dtype = torch.float16 if DEVICE == "cuda" else torch.float32
        self.reader_tokenizer = transformers.AutoTokenizer.from_pretrained(reader)
        self.ranker_tokenizer = transformers.AutoTokenizer.from_pretrained(ranker)
        self.reader = transformers.AutoModelForQuestionAnswering.from_pretrained(reader, dtype=dtype).to(DEVICE)
        self.ranker = transformers.AutoModelForSequenceClassification.from_pretrained(ranker, dtype=dtype).to(DEVICE)


def read(reader: Any, pairs: Pairs, questions: np.ndarray, passages: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each pair: the log-odds that it has an answer, and its likeliest (2, slots) offsets and logits."""
    log_odds = np.zeros(len(questions), np.float32)
    pieces, logits = np.zeros((len(questions), 2, _SLOTS), int), np.zeros((len(questions), 2, _SLOTS), np.float32)
    for batch in pairs.batches(questions, passages):
        all_logits = pairs.span_logits(reader, questions[batch], passages[batch])
        log_odds[batch] = all_logits.logsumexp(2).mean(1).cpu().numpy()
        logits[batch], pieces[batch] = (part.cpu().numpy() for part in all_logits.topk(_SLOTS))
    sides = np.array([[0], [1]])  # a start piece's first character, and an end piece's end
    return log_odds, pairs.offsets[passages[:, None, None], pieces, sides], logits


def rank(ranker: Any, pairs: Pairs, questions: np.ndarray, passages: np.ndarray) -> np.ndarray:
    scores = np.zeros(len(questions), np.float32)
    for batch in pairs.batches(questions, passages):
        scores[batch] = ranker(**pairs.inputs(questions[batch], passages[batch])).logits[:, 0].float().cpu().numpy()
    return scores


def label(name: str, asked: QuestionSet, teachers: Teachers) -> dict[str, np.ndarray]:
    texts = [question.text for question in asked.questions]
    own = np.array([question.passage for question in asked.questions])
    pairs = Pairs(teachers.reader_tokenizer, texts, asked.passages, _PASSAGE_PIECES)
    log_odds, offsets, logits = read(teachers.reader, pairs, np.arange(len(own)), own)

    kept = np.arange(len(own))
    questions = asked.questions
    if name == "generated":  # keep those that the teacher can answer, and let its answer rule out wrong passages
        spans = offsets[:, :, 0]
        kept = np.flatnonzero((log_odds > 0) & (spans[:, 0] < spans[:, 1]))
        questions = [questions[row]._replace(answer=tuple(spans[row].tolist())) for row in kept]
    wrong = wrong_passages(QuestionSet(asked.passages, asked.articles, questions), _WRONG_PASSAGES[name])
    groups = np.column_stack([own[kept], wrong])
    labels = {
        "questions": kept.astype(np.int32),
        "wrong_passages": wrong,
        "offsets": offsets[kept].astype(np.uint16),
        "logits": _in_steps(logits[kept] - logits[kept][:, :, :1]),
    }
    if name not in _WITH_PASSAGE_SCORES:
        return labels

    reader_scores, ranker_scores = np.zeros((2, *groups.shape))
    rows, columns = np.nonzero(wrong != NO_PASSAGE)
    reader_scores[:, 0] = log_odds[kept]
    reader_scores[rows, 1 + columns] = read(teachers.reader, pairs, kept[rows], wrong[rows, columns])[0]
    rows, columns = np.nonzero(groups != NO_PASSAGE)
    pairs = Pairs(teachers.ranker_tokenizer, texts, asked.passages, _PASSAGE_PIECES)
    ranker_scores[rows, columns] = rank(teachers.ranker, pairs, kept[rows], groups[rows, columns])
    return labels | {"reader_scores": _in_steps(reader_scores), "ranker_scores": _in_steps(ranker_scores)}


def _in_steps(values: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(values / LOGIT_STEP), -127, 127).astype(np.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", nargs="*", default=list(_WRONG_PASSAGES))
    parser.add_argument("--ranker", default=RANKER)
    arguments = parser.parse_args()
    teachers = Teachers(arguments.work / TEACHER, arguments.ranker)
    for name in arguments.sets:
        asked = load_set(name, arguments.data, arguments.work)
        with torch.inference_mode():
            labels = label(name, asked, teachers)
        with new_file(labels_file(name, arguments.work)) as draft, draft.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **labels)
        print(f"{name}: labelled {len(labels['questions']):,} of {len(asked.questions):,} questions", flush=True)


if __name__ == "__main__":
    main()
