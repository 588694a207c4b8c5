"""Runs a BERT-like model on millions of (question, passage) pairs. Each text is cut into word pieces only once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MASKED = -1e4

_QUESTION_PIECES = 48
_PIECES_A_BATCH = 200_000


def mixed_precision() -> Any:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda")


def optimize(model: Any, losses: Iterable[torch.Tensor], steps: int, learning_rate: float) -> None:
    """One AdamW step for each loss, at a rate that rises for a tenth of the steps and then falls to zero."""
    optimizer = torch.optim.AdamW(model.parameters(), learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min(10 * (step + 1), steps - step) / steps)
    model.train()
    for step, loss in enumerate(losses):
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % 100 == 0:
            print(f"Step {step} of {steps}: the loss is {loss.item():.3f}", flush=True)
    model.eval()


class Pairs:
    """A pair is a question's number and a passage's."""

    def __init__(self, tokenizer: Any, questions: Sequence[str], passages: Sequence[str], passage_pieces: int) -> None:
        self._padding = tokenizer.pad_token_id
        self._has_segments = "token_type_ids" in tokenizer.model_input_names
        first, *between, last = tokenizer([""], [""])["input_ids"][0]  # such as [CLS] [SEP] [SEP]
        split = tokenizer.backend_tokenizer
        split.no_truncation()
        split.no_padding()

        asked = split.encode_batch(list(questions), add_special_tokens=False)
        read = split.encode_batch(list(passages), add_special_tokens=False)
        # For each passage, the first character and the exclusive end of each of its pieces.
        self.offsets = np.zeros((len(read), passage_pieces, 2), np.int32)
        for row, pieces in enumerate(read):
            if offsets := pieces.offsets[:passage_pieces]:
                self.offsets[row, : len(offsets)] = offsets
        self._questions, self._question_lengths = self._padded(
            [[first, *pieces.ids[:_QUESTION_PIECES], *between] for pieces in asked]
        )
        self._passages, self.passage_lengths = self._padded([[*pieces.ids[:passage_pieces], last] for pieces in read])

    def _padded(self, rows: list[list[int]]) -> tuple[torch.Tensor, np.ndarray]:
        lengths = np.array([len(row) for row in rows])
        table = np.full((len(rows), lengths.max() + 1), self._padding, np.int32)  # each row ends in padding
        for number, row in enumerate(rows):
            table[number, : len(row)] = row
        return torch.as_tensor(table, device=DEVICE), lengths

    def lengths(self, questions: np.ndarray, passages: np.ndarray) -> np.ndarray:
        return self._question_lengths[questions] + self.passage_lengths[passages]

    def batches(self, questions: np.ndarray, passages: np.ndarray) -> Iterator[np.ndarray]:
        """The places of the pairs, in batches of like length."""
        lengths = self.lengths(questions, passages)
        longest_first = np.argsort(-lengths)
        while len(longest_first):
            batch, longest_first = np.split(longest_first, [_PIECES_A_BATCH // lengths[longest_first[0]]])
            yield batch

    def inputs(self, questions: np.ndarray, passages: np.ndarray) -> dict[str, torch.Tensor]:
        width = -(-self.lengths(questions, passages).max() // 8) * 8  # fused attention is fastest on multiples of 8
        positions = torch.arange(width, device=DEVICE).expand(len(questions), -1)
        within_passage = positions - _column(self._question_lengths[questions])
        question_ids = _take(self._questions[questions], positions)
        passage_ids = _take(self._passages[passages], within_passage)
        ids = torch.where(within_passage < 0, question_ids, passage_ids).long()
        inputs = {"input_ids": ids, "attention_mask": ids != self._padding}
        return inputs | {"token_type_ids": (within_passage >= 0).long()} if self._has_segments else inputs

    def span_logits(self, reader: Any, questions: np.ndarray, passages: np.ndarray) -> torch.Tensor:
        """(pairs, 2, the passage's pieces), for the start and the end. "No answer" has the logit 0."""
        outputs = reader(**self.inputs(questions, passages))
        pieces = torch.arange(self.offsets.shape[1], device=DEVICE)
        positions = pieces + _column(self._question_lengths[questions])
        is_piece = pieces < _column(self.passage_lengths[passages] - 1)
        sides = (outputs.start_logits.float(), outputs.end_logits.float())
        return torch.stack([torch.where(is_piece, _take(side, positions) - side[:, :1], MASKED) for side in sides], 1)


def _column(values: np.ndarray) -> torch.Tensor:
    return torch.as_tensor(values, device=DEVICE)[:, None]


def _take(rows: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    return rows.gather(1, positions.clamp(0, rows.shape[1] - 1))
