"""How memory and time grow: with a document's size, with a training set's, and over many calls. Linux only."""

import argparse
import json
import multiprocessing
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bidaf_keras import Example, Reader, Vocabulary, read_examples
from bidaf_keras.data.records import to_record


def megabytes(counter: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{counter}:")[1].split()[0]) * 1024 / 1e6


def long_document(path: Path) -> None:
    reader, started = Reader.load(threads=1), time.process_time()
    reader.answer("When was the university founded?", path.read_text("utf-8"))
    seconds = time.process_time() - started
    print(f"A document of {path.stat().st_size / 1e6:.1f} MB: {seconds:.2f} s, peak {megabytes('VmHWM'):.0f} MB")


def training_set(path: Path) -> None:
    from bidaf_keras import Batches

    framework = megabytes("VmHWM")
    examples = read_examples(path)
    Batches(examples, Vocabulary.from_vectors("bundled"))[0]
    print(f"Batching {len(examples):,} examples: {megabytes('VmHWM') - framework:.0f} MB above the framework")


def many_calls(count: int) -> None:
    reader, generator = Reader.load(threads=1), random.Random(0)

    def text(longest: int) -> str:
        words = (f"{generator.getrandbits(16):x}é" for _ in range(generator.randint(1, longest)))
        return " ".join(words)

    for call in range(1, count + 1):
        reader.answer(text(2), text(200 if call % 100 == 0 else 5))
        if call % (count // 5) == 0 or call == count // 100:
            print(f"After {call:,} different inputs: {megabytes('VmRSS'):.0f} MB", flush=True)


def in_fresh_process(measure: Callable[[Any], None], argument: Any) -> None:
    process = multiprocessing.get_context("spawn").Process(target=measure, args=(argument,))
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(f"{measure.__name__} ended with status {process.exitcode}.")


def write_copies(examples: list[Example], copies: int, path: Path) -> None:
    """Each copy has contexts of its own, since equal ones are stored only once."""
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            for example in examples:
                file.write(json.dumps(to_record(example) | {"context": f"{example.context} {copy}"}) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="SQuAD 1.1's training set")
    parser.add_argument("--scratch", type=Path, default=Path("build/memory"), help="gets a file of about 1 GB")
    arguments = parser.parse_args()
    examples, path = read_examples(arguments.train), arguments.scratch
    path.parent.mkdir(parents=True, exist_ok=True)

    text = "\n\n".join(dict.fromkeys(example.context for example in examples))
    for size in (500_000, 5_000_000):
        path.write_text(text[:size], "utf-8")
        in_fresh_process(long_document, path)
    in_fresh_process(training_set, arguments.train)
    write_copies(examples, 10, path)
    in_fresh_process(training_set, path)
    path.unlink()
    in_fresh_process(many_calls, 100_000)


if __name__ == "__main__":
    main()
