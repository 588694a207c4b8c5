"""Groups a runtime's work into batches."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from bidaf_keras.runtimes.runtime import Pair
from bidaf_keras.text.limits import MAX_BATCH_CELLS

Result = TypeVar("Result")

_MAX_BATCH_ROWS = 16


def length_batches(pairs: Sequence[Pair], max_rows: int = _MAX_BATCH_ROWS, min_fill: float = 0.8) -> list[list[int]]:
    """Indices of `pairs`, grouped so that each row has at least `min_fill` of its batch's length."""
    lengths = [len(context.tokens) for _, context in pairs]

    def fits(row: int, batch: list[int]) -> bool:
        longest = lengths[batch[0]]
        has_room = len(batch) < min(max_rows, MAX_BATCH_CELLS // longest**2)
        return has_room and lengths[row] >= min_fill * longest

    batches: list[list[int]] = []
    for row in sorted(range(len(pairs)), key=lambda row: -lengths[row]):
        if batches and fits(row, batches[-1]):
            batches[-1].append(row)
        else:
            batches.append([row])
    return batches


def run_batches(
    run: Callable[[list[Pair]], Sequence[Result]], pairs: Sequence[Pair], batches: list[list[int]]
) -> list[Result]:
    """The result of `run` for each pair, in the pairs' own order."""
    return in_row_order(batches, [run([pairs[row] for row in batch]) for batch in batches])


def in_row_order(batches: list[list[int]], results: Sequence[Sequence[Result]]) -> list[Result]:
    by_row: dict[int, Result] = {}
    for batch, batch_results in zip(batches, results, strict=True):
        by_row.update(zip(batch, batch_results, strict=True))
    return [by_row[row] for row in range(len(by_row))]
