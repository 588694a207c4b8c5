"""Time and memory on a folder of 2,000 files and 50 MB, made of paragraphs from SQuAD's training set.

That set has 14 MB, so each paragraph is in three or four files. A question's time is CPU time.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import question_sets
from bidaf_keras import Collection, Document, Reader, read_examples

_FILES = 2000
_FILE_BYTES = 25_000


def write_folders(data: Path, folder: Path) -> None:
    """A tenth of the files are in `first`. Every other one is Markdown."""
    examples = read_examples(data / "squad/train-v1.1.json.gz")
    paragraphs = list(dict.fromkeys(example.context for example in examples))
    generator = random.Random(0)
    (folder / "first").mkdir()
    for number in range(_FILES):
        place = generator.randrange(len(paragraphs))
        parts: list[str] = []
        while sum(len(part.encode()) + 2 for part in parts) < _FILE_BYTES:
            heading = f"## Part {len(parts)}\n\n" if number % 2 and len(parts) % 5 == 0 else ""
            parts.append(heading + paragraphs[(place + len(parts)) % len(paragraphs)])
        path = folder / ("first" if number < _FILES / 10 else "") / f"{number}.{'md' if number % 2 else 'txt'}"
        path.write_text("\n\n".join(parts), "utf-8")


def prepare(folder: Path) -> tuple[Collection, float]:
    started = time.perf_counter()  # other processes do the reading, so this one's CPU time says little
    return Collection.from_paths(folder), time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="as for question_sets.py")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--write", type=Path, help="only write the files, into this folder")
    arguments = parser.parse_args()
    if arguments.write:
        write_folders(arguments.data, arguments.write)
        return
    reader = Reader.load(arguments.model)
    examples = question_sets.on_whole_articles(question_sets.squad(arguments.data).held_out)[::25]
    articles = {example.title: Document(example.context) for example in examples}
    reader.answer_many(("What is it?", article) for article in articles.values())
    with tempfile.TemporaryDirectory() as folder:
        # In another process, so that the training set does not count towards this one's memory.
        subprocess.run([sys.executable, "-m", __spec__.name, str(arguments.data), "--write", folder], check=True)
        megabytes = sum(path.stat().st_size for path in Path(folder).rglob("*.*")) / 1e6
        tenth_seconds = prepare(Path(folder, "first"))[1]
        collection, seconds = prepare(Path(folder))
    print(f"{len(collection):,} files, {megabytes:.0f} MB: {seconds:.1f} s to prepare; a tenth: {tenth_seconds:.2f} s")

    # The collection has the articles' own text too, so that each question has its answer in both.
    documents = [*collection.documents, *articles.values()]
    del collection
    everything = Collection(documents)
    times = np.zeros((len(examples), 2))
    for row, example in zip(times, examples, strict=True):
        contexts: list[Document | Collection] = [articles[example.title], everything]
        for column, context in enumerate(contexts):
            started = time.process_time()
            reader.answer(example.question, context)
            row[column] = 1000 * (time.process_time() - started)
    on_article, on_collection = times.mean(axis=0)
    print(f"A question: {on_article:.1f} ms on its article, {on_collection:.1f} ms on the collection")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
