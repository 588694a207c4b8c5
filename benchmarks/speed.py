"""Our reader beside DistilBERT, from text in to answer out. Needs Linux, and the `train` and `teacher` extras."""

import argparse
import os
import platform
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.peer import Peer
from bidaf_keras import Example, Reader, read_examples
from bidaf_keras.data.scoring import score_answers
from bidaf_keras.publishing.parity_inputs import ORDINARY_PAIRS
from bidaf_keras.storage.loading import StoredModel

Ask = Callable[[str, str], str]
BIDAF = str(Path(sys.executable).with_name("bidaf"))
_WARM_UP = 10
_TURN = 25
_COLD_STARTS = 11


def prepare(folder: Path) -> None:
    if not (folder / "peer/int8.onnx").exists():
        subprocess.run([sys.executable, "-m", "benchmarks.peer", folder / "peer"], check=True, stdout=sys.stderr)
    for name, options in (("float32", []), ("int8", ["--int8"])):
        if not (folder / name).exists():
            subprocess.run([BIDAF, "export", "--output", str(folder / name), *options], check=True, stdout=sys.stderr)


def saved_model_asker(folder: Path) -> Ask:
    import tensorflow as tf
    import tensorflow_text  # noqa: F401

    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    loaded = tf.saved_model.load(str(StoredModel.open(folder).folder))

    def ask(question: str, context: str) -> str:
        outputs = loaded.signatures["serving_default"](question=tf.constant([question]), context=tf.constant([context]))
        return outputs["answer"].numpy()[0].decode()

    return ask


def reader_asker(model: Path) -> Ask:
    reader = Reader.load(model, threads=1, provider="cpu")
    return lambda question, context: reader.answer(question, context).answer


def latencies(askers: dict[str, Ask], examples: Sequence[Example]) -> dict[str, tuple[np.ndarray, float]]:
    """Each one's times in ms, and its F1. They take turns, so that a busy spell slows them all."""
    times: dict[str, list[float]] = {name: [] for name in askers}
    answers: dict[str, list[str]] = {name: [] for name in askers}
    for ask in askers.values():
        for question, context in ORDINARY_PAIRS[:_WARM_UP]:
            ask(question, context)
    for first in range(0, len(examples), _TURN):
        for name, ask in askers.items():
            for example in examples[first : first + _TURN]:
                started = time.perf_counter()
                answers[name].append(ask(example.question, example.context))
                times[name].append(1000 * (time.perf_counter() - started))
    return {name: (np.array(times[name]), score_answers(answers[name], examples)["f1"]) for name in askers}


def cold_starts(commands: dict[str, list]) -> dict[str, tuple[float, float]]:
    """Each command's median seconds and peak MB."""
    # A child's peak counts its parent's memory, so a small process in between starts it.
    launcher = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)"
    )
    runs: dict[str, list[list[str]]] = {name: [] for name in commands}
    for _ in range(_COLD_STARTS):
        for name, command in commands.items():
            runs[name].append(subprocess.check_output([sys.executable, "-c", launcher, *command], text=True).split())
    return {
        name: (statistics.median(float(row[0]) for row in rows), max(float(row[1]) for row in rows))
        for name, rows in runs.items()
    }


def megabytes(*paths: Path) -> float:
    return sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def print_throughput(folder: Path, examples: list[Example], one_at_a_time: dict[str, float]) -> None:
    print(f"\n| All {len(examples):,} questions, `answer_many` | a second | against one at a time | EM | F1 |")
    for precision, rate in one_at_a_time.items():
        reader = Reader.load(folder / precision, threads=2, provider="cpu")
        started = time.perf_counter()
        answers = reader.answer_many((example.question, example.context) for example in examples)
        speed = len(examples) / (time.perf_counter() - started)
        scores = score_answers([answer.answer for answer in answers], examples)
        print(f"| {precision} | {speed:.0f} | {speed / rate:.2f} | {scores['exact_match']:.2f} | {scores['f1']:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 1.1 dev")
    parser.add_argument("--questions", type=int, default=1000, help="the size of the sample that is timed singly")
    parser.add_argument("--folder", type=Path, default=Path("build/benchmark"), help="keeps the exports")
    arguments = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    folder, peer, examples = arguments.folder, arguments.folder / "peer", read_examples(arguments.dev)
    prepare(folder)

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})  # all take their turns on the same core, TensorFlow's threads too
    precisions, (question, context) = ("float32", "int8"), ORDINARY_PAIRS[0]
    askers = {"BiDAF SavedModel": saved_model_asker(folder / "float32/saved_model")}
    sizes = {"BiDAF SavedModel": megabytes(folder / "float32/saved_model/1")}
    commands: dict[str, list] = {"import onnxruntime": [sys.executable, "-c", "import onnxruntime"]}
    for precision in precisions:
        ours, theirs, export = f"BiDAF {precision}", f"DistilBERT {precision}", folder / precision / "onnx"
        askers |= {ours: reader_asker(export), theirs: Peer(peer, precision).answer}
        sizes |= {ours: megabytes(export), theirs: megabytes(peer / f"{precision}.onnx", peer / "tokenizer.json")}
        commands[ours] = [BIDAF, "ask", question, "--context", context, "--model", export]
        commands[theirs] = [sys.executable, "-m", "benchmarks.peer", peer, precision, question, context]

    results = latencies(askers, random.Random(0).sample(examples, min(arguments.questions, len(examples))))
    os.sched_setaffinity(0, cores)
    starts = cold_starts(commands)
    print(f"{platform.machine()}, {os.cpu_count()} cores; {arguments.questions:,} questions, one thread\n")
    print("| | median ms | 99th percentile | a second | F1 | MB on disk | cold start s | peak MB |")
    for name, (times, f1) in results.items():
        start = "{:.2f} | {:.0f}".format(*starts[name]) if name in starts else "|"
        cells = f"{np.median(times):.2f} | {np.percentile(times, 99):.1f} | {1000 / times.mean():.0f} | {f1:.1f}"
        print(f"| {name} | {cells} | {sizes[name]:.0f} | {start} |")

    medians = {name: np.median(times) for name, (times, _) in results.items()}
    print()
    for precision in precisions:
        print(f"{precision}: {medians[f'DistilBERT {precision}'] / medians[f'BiDAF {precision}']:.1f} times faster")
    print(f"SavedModel: {medians['BiDAF SavedModel'] / medians['BiDAF float32']:.2f} times as long as ONNX")
    ours_seconds, floor = starts["BiDAF float32"][0], starts["import onnxruntime"][0]
    print(f"Cold start: {ours_seconds / floor:.2f} times the {floor:.2f} s of importing onnxruntime", flush=True)
    print_throughput(folder, examples, {one: 1000 / results[f"BiDAF {one}"][0].mean() for one in precisions})


if __name__ == "__main__":
    main()
