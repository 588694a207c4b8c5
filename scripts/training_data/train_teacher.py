"""Fine-tunes RoBERTa to choose among passages and to answer as the manuals' questions do. Needs a GPU."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import transformers
from torch.nn.functional import softplus

from scripts.training_data.pairs import DEVICE, Pairs, mixed_precision, optimize
from scripts.training_data.sets import QuestionSet, load_set
from scripts.training_data.wrong_passages import NO_PASSAGE, wrong_passages

TEACHER = "teacher"  # its folder, within that of the work

# How many questions of each set are drawn. Some come more than once, with other wrong passages.
_QUESTIONS = {"manuals": 22_000, "people": 7_000, "squad": 4_000, "tables": 1_500}
_WRONG_PASSAGES = 2
_BATCH_SIZE = 48
_LEARNING_RATE = 4e-5
_PASSAGE_PIECES = 256
_NO_PIECE = -1


def mixture(data: Path, work: Path) -> QuestionSet:
    mixed = QuestionSet([], [], [])
    for name, count in _QUESTIONS.items():
        one, shift = load_set(name, data, work), len(mixed.passages)
        random.Random(0).shuffle(one.questions)
        drawn = (one.questions * 3)[:count]
        mixed.passages += one.passages
        mixed.articles += [range(article.start + shift, article.stop + shift) for article in one.articles]
        mixed.questions += [question._replace(passage=question.passage + shift) for question in drawn]
    return mixed


def gold_pieces(asked: QuestionSet, pairs: Pairs) -> np.ndarray:
    """Each answer's first and last piece, or _NO_PIECE where the pieces that are read hold none."""
    gold = np.full((len(asked.questions), 2), _NO_PIECE)
    for row, question in enumerate(asked.questions):
        starts, ends = pairs.offsets[question.passage, : pairs.passage_lengths[question.passage] - 1].T
        if question.answer and question.answer[1] <= ends.max(initial=0):
            first_character, end = question.answer
            gold[row] = ends.searchsorted(first_character, side="right"), starts.searchsorted(end) - 1
    return gold


def group_loss(logits: torch.Tensor, gold: torch.Tensor) -> torch.Tensor:
    """The package's own loss without a teacher, on (questions, passages, 2, pieces) logits."""
    log_odds = logits.logsumexp(3)
    gold_logits = logits[:, 0].gather(2, gold.clamp(min=0)[:, :, None])[:, :, 0]
    answered = log_odds.logsumexp(1) - gold_logits + softplus(-log_odds[:, 0])
    own = torch.where(gold == _NO_PIECE, softplus(log_odds[:, 0]), answered)
    return (own + softplus(log_odds[:, 1:]).mean(1)).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", default="deepset/roberta-base-squad2")
    arguments = parser.parse_args()
    torch.manual_seed(0)

    asked = mixture(arguments.data, arguments.work)
    groups = np.column_stack([[one.passage for one in asked.questions], wrong_passages(asked, _WRONG_PASSAGES)])
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(arguments.model, dtype=torch.float32).to(DEVICE)
    pairs = Pairs(tokenizer, [one.text for one in asked.questions], asked.passages, _PASSAGE_PIECES)
    gold = gold_pieces(asked, pairs)

    is_labelled = (gold[:, 0] != _NO_PIECE) | [one.is_unanswerable for one in asked.questions]
    usable = np.random.default_rng(0).permutation(np.flatnonzero(is_labelled & (groups != NO_PASSAGE).all(axis=1)))
    batches = np.array_split(usable, max(1, len(usable) // _BATCH_SIZE))

    def losses() -> Iterator[torch.Tensor]:
        for batch in batches:
            with mixed_precision():
                logits = pairs.span_logits(model, batch.repeat(groups.shape[1]), groups[batch].ravel())
            yield group_loss(logits.unflatten(0, (len(batch), -1)), torch.as_tensor(gold[batch], device=DEVICE))

    optimize(model, losses(), len(batches), _LEARNING_RATE)
    model.save_pretrained(arguments.work / TEACHER)
    tokenizer.save_pretrained(arguments.work / TEACHER)


if __name__ == "__main__":
    main()
