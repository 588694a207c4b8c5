"""Time, memory and size of a saved index. Each measurement runs in a new process. It needs Linux.

Synthetic files have 50 paragraphs, each one passage of 80 words. The words follow Zipf's law over the bundled
vocabulary, and one in a hundred is a random number, so that the index's vocabulary grows as a real one does.

A million passages are slow to build, so `build` keeps its folder for `ask` and `change`.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import folder_sets
from benchmarks.memory import megabytes
from bidaf_keras import Collection, Reader
from bidaf_keras.text.lexicon import word_rows

_PASSAGES_A_FILE, _SENTENCES_A_PASSAGE, _WORDS_A_SENTENCE = 50, 5, 16
_FILES_A_FOLDER = 500
_QUESTIONS, _WORDS_A_QUESTION = 200, 8
_RUNS = 7
_BIDAF = ("-m", "bidaf_keras")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} s of CPU, {self.megabytes:.0f} MB)"


def run(*arguments: str | Path, cores: int | None = None) -> Cost:
    """What a new Python process with these arguments takes."""
    allowed = sorted(os.sched_getaffinity(0))
    if cores:
        if cores > len(allowed):
            raise SystemExit(f"This needs {cores} cores, and may use only {len(allowed)}.")
        allowed = allowed[-cores:]
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        said = process.stderr.read().decode() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(said)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


@contextmanager
def timed(label: str, count: int = 1) -> Iterator[None]:
    started, cpu_started = time.perf_counter(), time.process_time()
    yield
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    print(f"{label}: {1000 * seconds / count:.1f} ms ({1000 * cpu_seconds / count:.1f} ms of CPU)")


def print_peak_memory() -> None:
    print(f"Peak memory: {megabytes('VmHWM'):.0f} MB")


def megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def synthetic_texts(seed: int = 0) -> Iterator[str]:
    words = np.array([word for word in word_rows() if word.isalpha()], object)
    cumulative = np.cumsum(1 / np.arange(1, len(words) + 1))
    generator = np.random.default_rng(seed)
    shape = (_PASSAGES_A_FILE, _SENTENCES_A_PASSAGE, _WORDS_A_SENTENCE)
    while True:
        drawn = words[cumulative.searchsorted(generator.random(shape) * cumulative[-1])]
        is_number = generator.random(shape) < 0.01
        drawn[is_number] = generator.integers(1_000_000, size=is_number.sum()).astype(str)
        paragraphs = [" ".join(f"{' '.join(one).capitalize()}." for one in sentences) for sentences in drawn.tolist()]
        yield "\n\n".join(paragraphs)


def write_synthetic(folder: Path, files: int) -> None:
    for number, text in enumerate(islice(synthetic_texts(), files)):
        file = folder / str(number // _FILES_A_FOLDER) / f"{number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")


def manual(root: Path, index: Path) -> None:
    """Python's manual from a new process, against one sentence. ROOT is as for folders.py. INDEX is made or updated."""
    folder = root / folder_sets.MANUALS["python"].folder
    print("Building or updating:", run(*_BIDAF, "index", folder, "--output", index))
    print(f"Files: {megabytes_in(folder):.0f} MB. Index: {megabytes_in(index):.0f} MB")
    questions = [one.question for one in folder_sets.questions("python", "tuning")[:_RUNS]]
    sentence = ("--context", "The lighthouse was built in 1874.")
    pairs = [(run(*_BIDAF, "ask", one, *sentence), run(*_BIDAF, "ask", one, index)) for one in questions]
    on_sentence, on_index = (median(list(costs)) for costs in zip(*pairs, strict=True))
    print(f"One sentence: {on_sentence}. The index: {on_index}. Ratio: {on_index.seconds / on_sentence.seconds:.2f}")


def same(root: Path, index: Path) -> None:
    """Whether the index of Python's manual gives the answers that the folder does in memory, scores included."""
    folder = root / folder_sets.MANUALS["python"].folder
    saved, in_memory = Collection.from_paths(folder, index=index), Collection.from_paths(folder)
    reader = Reader.load()
    questions = [one.question for part in ("tuning", "held_out") for one in folder_sets.questions("python", part)]
    equal = sum(reader.top_answers(one, saved) == reader.top_answers(one, in_memory) for one in questions)
    print(f"The best three answers are equal for {equal} of {len(questions)} questions.")


def build(folder: Path, passages: int) -> None:
    """Write so many synthetic passages into FOLDER/files, and build FOLDER/index from them on one core."""
    files, index = folder / "files", folder / "index"
    write_synthetic(files, passages // _PASSAGES_A_FILE)
    print("Building:", run(*_BIDAF, "index", files, "--output", index, "--rebuild", cores=1))
    print(f"Files: {megabytes_in(files):.0f} MB. Index: {megabytes_in(index):.0f} MB")


def ask(folder: Path) -> None:
    """Open what `build` made, and ask it runs of words from its first files, each once and on one thread."""
    generator = np.random.default_rng(0)
    questions = []
    for text in islice(synthetic_texts(), _QUESTIONS):
        words = text.replace(".", "").lower().split()
        first = generator.integers(len(words) - _WORDS_A_QUESTION)
        questions.append(f"What {' '.join(words[first : first + _WORDS_A_QUESTION])}?")
    reader = Reader.load(threads=1)
    reader.answer("What is it?", ["It is a mill.", "It is a yard."])

    with timed("Opening"):
        collection = Collection.open(folder / "index")
    with timed(f"A question on {len(collection.retriever.index):,} passages", _QUESTIONS):
        for question in questions:
            reader.answer(question, collection)
    print_peak_memory()


def memory(index: Path, model: str) -> None:
    """Ask the index that `manual` made all of that manual's questions, with this MODEL on one thread."""
    reader, collection = Reader.load(model, threads=1), Collection.open(index)
    for part in ("tuning", "held_out"):
        for one in folder_sets.questions("python", part):
            reader.answer(one.question, collection)
    print_peak_memory()


def cores(folder: Path) -> None:
    """Build the index of a folder on one core, and on two."""
    with tempfile.TemporaryDirectory() as scratch:
        one, two = (run(*_BIDAF, "index", folder, "--output", Path(scratch, str(n)), cores=n) for n in (1, 2))
    print(f"One core: {one}. Two: {two}. Ratio: {one.seconds / two.seconds:.2f}")


def pdfs() -> None:
    """Read 200 PDFs of one page."""
    from reportlab.pdfgen.canvas import Canvas

    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(islice(synthetic_texts(), 200)):
            canvas = Canvas(f"{folder}/{number}.pdf")
            for row, line in enumerate(text.split(". ")[:20]):
                canvas.drawString(30, 800 - 14 * row, " ".join(line.split()[:12]))
            canvas.save()
        code = f"from bidaf_keras import Collection; assert len(Collection.from_paths({folder!r})) == 200"
        print("Reading:", run("-c", code))


def change(folder: Path) -> None:
    """Replace one file of what `build` made, and update the index from a new process. 1,000 files are 50,000 passages.

    It first brings the index up to date, which reads every file again if the code that reads has changed.
    """
    file = folder / "files/0/0.txt"
    original = file.read_text("utf-8")
    run(*_BIDAF, "index", folder / "index")
    costs = []
    for text in [*islice(synthetic_texts(seed=1), _RUNS - 1), original]:
        file.write_text(text, "utf-8")
        costs.append(run(*_BIDAF, "index", folder / "index"))
    print(f"One changed file: {median(costs)}. None: {run(*_BIDAF, 'index', folder / 'index')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for measure in (manual, same, build, ask, memory, cores, pdfs, change):
        command = commands.add_parser(measure.__name__, help=measure.__doc__)
        command.set_defaults(measure=measure)
        for name, kind in measure.__annotations__.items():
            if name != "return":
                command.add_argument(name, type=kind)
    arguments = vars(parser.parse_args())
    arguments.pop("measure")(**arguments)


if __name__ == "__main__":
    main()
