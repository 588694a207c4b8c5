"""Trains one of the two bundled models for a given time, on a GPU, with KERAS_BACKEND=torch.

DATA is the folder of public data (docs/results.md). WORK has the files of scripts.training_data, and the folder
`start` with the model that `lean` continues from. It gets the weights and a record of the run, once a minute.
The rate falls with the clock, so that a run ends well in the time for which a GPU is rented.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from bidaf_keras import BiDAF, BiDAFConfig, Vocabulary
from bidaf_keras.backend import dtype_policy
from bidaf_keras.fitting.loss import SpanLoss
from bidaf_keras.network import named_weights
from bidaf_keras.storage.encoder import ENCODER_PREFIX
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.support.atomic import new_file
from bidaf_keras.text.vocabulary import vocabulary_of
from bidaf_keras.training.optimizers import WeightAverage
from scripts.training_data.pairs import DEVICE
from scripts.training_data.streams import Stream, Streams

_WARMUP_STEPS = 120
_WEIGHT_DECAY = 0.02
_CLIP_NORM = 5.0
_AVERAGE_DECAY = 0.99
_ENCODER_RATE = 1.5e-4
_SECONDS_BETWEEN_SAVES = 60
_GPU_MEMORY_SHARE = 0.43  # so that both runs fit on one GPU


class Run(NamedTuple):
    learning_rate: float
    precision: str
    streams: dict[str, Stream]


RUNS = {
    "lean": Run(
        2e-3,
        "float32",
        {
            "generated": Stream({"generated": 1}, share=52, batch_size=224, passages=4),
            "manuals": Stream({"manuals": 3, "tables": 1}, share=8, batch_size=224, passages=4),
            "squad": Stream({"squad": 3, "unanswerable": 1}, 30, batch_size=384, passages=2, max_context_tokens=300),
            "people": Stream({"people": 1}, share=10, batch_size=320, passages=2),
        },
    ),
    "deep": Run(
        1e-3,
        "mixed_bfloat16",
        {
            "generated": Stream({"generated": 1}, share=52, batch_size=128, passages=4),
            "manuals": Stream({"manuals": 3, "tables": 1}, share=8, batch_size=128, passages=4),
            "squad": Stream({"squad": 4, "unanswerable": 1}, 30, batch_size=224, passages=2, max_context_tokens=300),
            "people": Stream({"people": 1}, share=10, batch_size=192, passages=2),
        },
    ),
}


def starting_vocabulary(name: str, work: Path, encoder: str) -> Vocabulary:
    if name == "deep":
        return Vocabulary.from_encoder(encoder)
    return vocabulary_of(StoredModel.open(work / "start").data())


def starting_model(name: str, work: Path, vocabulary: Vocabulary) -> BiDAF:
    if name == "deep":
        return BiDAF(BiDAFConfig.preset("deep"), vocabulary)
    return BiDAF.load(work / "start", headings=True, dropout=0.1, word_dropout=0.1)


def make_optimizer(model: BiDAF, learning_rate: float) -> torch.optim.Optimizer:
    trained = {name: weight.value for name, weight in named_weights(model).items() if weight.trainable}
    in_encoder = [weight for name, weight in trained.items() if name.startswith(ENCODER_PREFIX)]
    others = [weight for name, weight in trained.items() if not name.startswith(ENCODER_PREFIX)]
    groups = [
        {"params": others, "peak_rate": learning_rate, "weight_decay": _WEIGHT_DECAY},
        {"params": in_encoder, "peak_rate": _ENCODER_RATE, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW([group for group in groups if group["params"]], betas=(0.9, 0.98), fused=True)


def step(model: BiDAF, optimizer: torch.optim.Optimizer, batch: Any, rate_share: float) -> torch.Tensor:
    inputs, labels = ({name: torch.as_tensor(one, device=DEVICE) for name, one in part.items()} for part in batch[:2])
    weights = torch.as_tensor(batch[2], device=DEVICE)
    logits = model({name: tensor.int() for name, tensor in inputs.items()}, training=True)
    loss = sum((SpanLoss(relevance=True).call(labels[side], logits[side]) * weights).mean() for side in labels)
    loss.backward()
    for group in optimizer.param_groups:
        group["lr"] = rate_share * group["peak_rate"]
    trained = [weight for group in optimizer.param_groups for weight in group["params"]]
    if torch.nn.utils.clip_grad_norm_(trained, _CLIP_NORM).isfinite():
        optimizer.step()
    optimizer.zero_grad()
    return loss.detach()


def prefetched(items: Iterator[Any]) -> Iterator[Any]:
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items)
        while True:
            item, coming = coming.result(), thread.submit(next, items)
            yield item


def save(path: Path, average: WeightAverage, history: list[dict[str, Any]]) -> None:
    weights = {name: values.astype(np.float16) for name, values in average.values().items()}
    with new_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, history=np.array(json.dumps(history)), **weights)


def train(model: BiDAF, run: Run, streams: Streams, deadline: float, output: Path) -> None:
    optimizer = make_optimizer(model, run.learning_rate)
    average = WeightAverage(named_weights(model), _AVERAGE_DECAY)
    history: list[dict[str, Any]] = []
    losses: dict[str, list[torch.Tensor]] = defaultdict(list)
    questions: Counter[str] = Counter()
    for steps, (stream, batch) in enumerate(prefetched(iter(streams)), 1):
        now = time.monotonic()
        if steps == 1:
            started = last_save = now
        time_left = max(0.0, (deadline - now) / (deadline - started))
        losses[stream].append(step(model, optimizer, batch, min(1.0, steps / _WARMUP_STEPS) * time_left))
        questions[stream] += run.streams[stream].batch_size
        average.update(steps)
        if now >= min(deadline, last_save + _SECONDS_BETWEEN_SAVES):
            mean = {name: round(torch.stack(values).mean().item(), 2) for name, values in losses.items()}
            history.append({"seconds": round(now - started), "steps": steps, "questions": {**questions}, "loss": mean})
            print(history[-1], flush=True)
            save(output, average, history)
            losses.clear()
            last_save = now
        if now >= deadline:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", choices=RUNS)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--encoder", default=BiDAFConfig.preset("deep").encoder, help="where deep's is read from")
    arguments = parser.parse_args()
    name, work, run = arguments.model, arguments.work, RUNS[arguments.model]
    deadline = time.monotonic() + arguments.seconds

    vocabulary = starting_vocabulary(name, work, arguments.encoder)
    streams = Streams(run.streams, vocabulary, arguments.data, work)
    if DEVICE == "cuda":
        torch.set_float32_matmul_precision("high")
        torch.cuda.set_per_process_memory_fraction(_GPU_MEMORY_SHARE)
    torch.manual_seed(0)
    with dtype_policy(run.precision):
        model = starting_model(name, work, vocabulary)
    train(model, run, streams, deadline, work / f"{name}.npz")


if __name__ == "__main__":
    main()
