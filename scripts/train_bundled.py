"""Trains one stage of a bundled model, with KERAS_BACKEND=torch. Stop it at any time: the same command resumes.

DATA is the folder of public data (docs/results.md). WORK has the files of scripts.training_data and the model folder
that the stage starts from, and gets a model folder with the stage's name.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from bidaf_keras import BiDAF, BiDAFConfig, Vocabulary
from bidaf_keras.backend import dtype_policy
from bidaf_keras.fitting.batch_maker import Batch
from bidaf_keras.fitting.loss import SpanLoss
from bidaf_keras.network import named_weights
from bidaf_keras.storage.encoder import ENCODER_PREFIX
from bidaf_keras.support.atomic import new_file
from scripts.bundled_stages import STAGES, Stage
from scripts.training_data.streams import batches

_WARMUP_STEPS = 120
_WEIGHT_DECAY = 0.02
_CLIP_NORM = 5.0
_STEPS_BETWEEN_CHECKPOINTS = 200


def starting_model(stage: Stage, work: Path) -> BiDAF:
    if stage.start:
        return BiDAF.load(work / stage.start, **stage.settings)
    config = BiDAFConfig.preset("deep", **stage.settings)
    return BiDAF(config, Vocabulary.from_encoder(str(config.encoder)))


def trained_weights(model: BiDAF) -> dict[str, torch.Tensor]:
    return {name: weight.value for name, weight in named_weights(model).items() if weight.trainable}


def make_optimizer(model: BiDAF, stage: Stage) -> torch.optim.Optimizer:
    trained = trained_weights(model)
    in_encoder = [weight for name, weight in trained.items() if name.startswith(ENCODER_PREFIX)]
    others = [weight for name, weight in trained.items() if not name.startswith(ENCODER_PREFIX)]
    groups = [
        {"params": others, "peak_rate": stage.learning_rate, "weight_decay": _WEIGHT_DECAY},
        {"params": in_encoder, "peak_rate": stage.encoder_learning_rate, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW([group for group in groups if group["params"]], betas=(0.9, 0.98), fused=True)


def train_step(model: BiDAF, optimizer: torch.optim.Optimizer, batch: Batch, rate_share: float) -> float:
    inputs, labels, weights = batch
    logits = model(inputs, training=True)
    span_loss = SpanLoss(relevance=True)
    loss: Any = sum(span_loss(labels[side], logits[side], sample_weight=weights) for side in labels)
    loss.backward()
    for group in optimizer.param_groups:
        group["lr"] = rate_share * group["peak_rate"]
    trained = [weight for group in optimizer.param_groups for weight in group["params"]]
    torch.nn.utils.clip_grad_norm_(trained, _CLIP_NORM, error_if_nonfinite=True)
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


def save_checkpoint(path: Path, model: BiDAF, optimizer: torch.optim.Optimizer, steps: int) -> None:
    with new_file(path) as draft:
        torch.save({"weights": trained_weights(model), "optimizer": optimizer.state_dict(), "steps": steps}, draft)


def resume(path: Path, model: BiDAF, optimizer: torch.optim.Optimizer) -> int:
    """How many steps are done."""
    if not path.exists():
        return 0
    checkpoint = torch.load(path, weights_only=True)
    for name, weight in trained_weights(model).items():
        weight.data.copy_(checkpoint["weights"][name])
    optimizer.load_state_dict(checkpoint["optimizer"])
    return checkpoint["steps"]


def train(name: str, data: Path, work: Path, precision: str) -> None:
    stage, checkpoint = STAGES[name], work / f"{name}.checkpoint"
    with dtype_policy(precision):
        model = starting_model(stage, work)
    optimizer = make_optimizer(model, stage)
    steps = range(resume(checkpoint, model, optimizer), stage.steps)
    losses = defaultdict(list)
    stream_batches = batches(stage.streams, model.vocabulary, data, work, stage.seed, steps)
    for done, (stream, batch) in enumerate(stream_batches, steps.start + 1):
        rate_share = min(1.0, done / _WARMUP_STEPS) * (1 - (done - 1) / stage.steps)
        losses[stream].append(train_step(model, optimizer, batch, rate_share))
        if done % _STEPS_BETWEEN_CHECKPOINTS == 0 or done == stage.steps:
            save_checkpoint(checkpoint, model, optimizer, done)
            means = ", ".join(f"{one} {fmean(values):.2f}" for one, values in sorted(losses.items()))
            print(f"Step {done:,} of {stage.steps:,}, {time.process_time() / 60:.1f} CPU minutes: {means}", flush=True)
            losses.clear()
    model.save_folder(work / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("--precision", default="float32", help="mixed_bfloat16 is faster on a CPU with AMX")
    arguments = parser.parse_args()
    train(arguments.stage, arguments.data, arguments.work, arguments.precision)


if __name__ == "__main__":
    main()
