"""Our reader beside transformers, from text in to answer out.

Needs Linux, and the `train` and `teacher` extras.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.peer import Peer
from benchmarks.question_sets import on_whole_articles
from bidaf_keras import Document, Example, Reader, read_examples
from bidaf_keras.data.scoring import score_answers
from bidaf_keras.publishing.parity_inputs import ORDINARY_PAIRS
from bidaf_keras.runtimes.loading import prepare_framework
from bidaf_keras.storage.loading import StoredModel

Ask = Callable[[str, str], str]
BIDAF = str(Path(sys.executable).with_name("bidaf"))
_WARM_UP = 10
_TURN = 25
_COLD_STARTS = 7
PRECISIONS = ("float32", "int8")
_EXPORTS = {"float32": [], "int8": ["--int8"], "deep": ["--model", "deep"]}
PEERS = {
    "DistilBERT": "distilbert",
    "DistilBERT, fused attention": "distilbert-fused",
    "TinyBERT-4's shape": "tinybert",
    "TinyBERT-4's shape, fused attention": "tinybert-fused",
}


class Contender(NamedTuple):
    ask: Ask
    megabytes: float
    cold_start: list | None  # a command that answers one question


def prepare(folder: Path) -> None:
    if not (folder / "peer/tinybert-fused-int8.onnx").exists():
        subprocess.run([sys.executable, "-m", "benchmarks.peer_graphs", folder / "peer"], check=True, stdout=sys.stderr)
    for name, options in _EXPORTS.items():
        if not (folder / name).exists():
            subprocess.run([BIDAF, "export", "--output", str(folder / name), *options], check=True, stdout=sys.stderr)


def saved_model_asker(folder: Path) -> Ask:
    prepare_framework(folder)
    import tensorflow as tf
    import tensorflow_text  # noqa: F401

    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    loaded = tf.saved_model.load(str(StoredModel.open(folder).folder))

    def ask(question: str, context: str) -> str:
        outputs = loaded.signatures["serving_default"](question=tf.constant([question]), context=tf.constant([context]))
        return outputs["answer"].numpy()[0].decode()

    return ask


def latencies(askers: dict[str, Ask], examples: Sequence[Example]) -> dict[str, tuple[np.ndarray, float]]:
    """Each one's times in ms, and its F1. They take turns, so that a busy spell slows them all."""
    times: dict[str, list[float]] = {name: [] for name in askers}
    answers: dict[str, list[str]] = {name: [] for name in askers}
    for ask in askers.values():
        for example in examples[-_WARM_UP:]:
            ask(example.question, example.context)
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


def print_throughput(folder: Path, examples: list[Example]) -> None:
    print(f"\n| All {len(examples):,} questions, `answer_many` | a second | EM | F1 |")
    for precision in PRECISIONS:
        reader = Reader.load(folder / precision, threads=2, provider="cpu")
        started = time.perf_counter()
        answers = reader.answer_many((example.question, example.context) for example in examples)
        speed = len(examples) / (time.perf_counter() - started)
        scores = score_answers([answer.answer for answer in answers], examples)
        print(f"| {precision} | {speed:.0f} | {scores['exact_match']:.2f} | {scores['f1']:.2f} |")


def _our_contender(*models: Path | str) -> Contender:
    reader = Reader.load(models, threads=1, provider="cpu")
    question, context = ORDINARY_PAIRS[0]
    command = [BIDAF, "ask", question, "--context", context, *(f"--model={model}" for model in models)]
    folders = [StoredModel.open(model).folder for model in models]
    return Contender(lambda question, context: reader.answer(question, context).answer, megabytes(*folders), command)


def contenders(folder: Path) -> dict[str, Contender]:
    question, context = ORDINARY_PAIRS[0]
    served = folder / "float32/saved_model"
    found = {"BiDAF SavedModel": Contender(saved_model_asker(served), megabytes(served / "1"), None)}
    deep_networks = {"float32": folder / "deep/onnx", "int8": StoredModel.open("deep").folder}
    for precision in PRECISIONS:
        lean, network = folder / precision / "onnx", deep_networks[precision]
        found[f"BiDAF {precision}"] = _our_contender(lean)
        found[f"deep's network {precision}"] = _our_contender(network)._replace(cold_start=None)
        found[f"deep {precision}"] = _our_contender(network, lean)
        for name, stem in PEERS.items():
            graph = folder / f"peer/{stem}-{precision}.onnx"
            command = [sys.executable, "-m", "benchmarks.peer", graph, question, context]
            size = megabytes(graph, graph.with_name("tokenizer.json"))
            is_started_cold = name == "DistilBERT, fused attention"
            found[f"{name} {precision}"] = Contender(Peer(graph).answer, size, command if is_started_cold else None)
    return found


def print_article_time(folder: Path, examples: list[Example]) -> None:
    reader = Reader.load(folder / "float32", threads=1, provider="cpu")
    on_articles = on_whole_articles(examples)[::20]
    documents = {example.context: Document(example.context) for example in on_articles}
    for document in documents.values():
        reader.answer("What is it?", document)  # prepares it
    ask = {"article": lambda question, context: reader.answer(question, documents[context]).answer}
    times, _ = latencies(ask, on_articles)["article"]
    print(f"On a prepared article, {len(times)} questions: median {np.median(times):.1f} ms, mean {times.mean():.1f}")


def processor() -> str:
    fields = dict(line.split("\t: ") for line in Path("/proc/cpuinfo").read_text().splitlines() if "\t: " in line)
    fields = {name.strip(): value for name, value in fields.items()}
    model = f"{fields.get('model name')} (family {fields.get('cpu family')}, model {fields.get('model')})"
    return f"{model}, {'with' if 'vnni' in fields.get('flags', '') else 'without'} VNNI"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 1.1 dev")
    parser.add_argument("--questions", type=int, default=300, help="the size of the sample that is timed singly")
    parser.add_argument("--folder", type=Path, default=Path("build/benchmark"), help="keeps the exports")
    arguments = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    folder, examples = arguments.folder, read_examples(arguments.dev)
    prepare(folder)

    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})  # all take their turns on the same core, TensorFlow's threads too
    field = contenders(folder)
    sample = random.Random(0).sample(examples, min(arguments.questions, len(examples)))
    results = latencies({name: one.ask for name, one in field.items()}, sample)
    os.sched_setaffinity(0, cores)
    commands = {name: one.cold_start for name, one in field.items() if one.cold_start}
    starts = cold_starts(commands | {"import onnxruntime": [sys.executable, "-c", "import onnxruntime"]})

    print(f"{processor()}, {os.cpu_count()} cores; {len(sample):,} questions, one thread\n")
    print("| | median ms | 99th percentile | times BiDAF's | times deep's | F1 | MB on disk | cold start s | peak MB |")
    for name, (times, f1) in results.items():
        precision, median = "int8" if name.endswith("int8") else "float32", np.median(times)
        lean, deep = (np.median(results[f"{ours} {precision}"][0]) for ours in ("BiDAF", "deep"))
        speed = f"{median:.2f} | {np.percentile(times, 99):.1f} | {median / lean:.2f} | {median / deep:.2f}"
        start = "{:.2f} | {:.0f}".format(*starts[name]) if name in starts else "|"
        print(f"| {name} | {speed} | {f1:.1f} | {field[name].megabytes:.0f} | {start} |")
    ours_seconds, floor = starts["BiDAF float32"][0], starts["import onnxruntime"][0]
    print(f"\nCold start: {ours_seconds / floor:.2f} times the {floor:.2f} s of importing onnxruntime", flush=True)
    print_article_time(folder, examples)
    print_throughput(folder, examples)


if __name__ == "__main__":
    main()
