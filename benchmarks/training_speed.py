"""`bidaf train` on a CPU, beside the same model on stock Keras LSTMs with default settings."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

_WARM_UP_STEPS = 6
_BATCH_SIZE = 60


def run_stock(data: str, callback: Any) -> None:
    import keras

    from bidaf_keras import Batches, BiDAF, BiDAFConfig, Vocabulary, architecture, read_examples
    from bidaf_keras.layers import span_output

    def stock_bilstm(units: int, dropout: float, **options: Any) -> keras.Layer:
        return keras.layers.Bidirectional(keras.layers.LSTM(units, dropout=dropout, return_sequences=True), **options)

    for module in (architecture, span_output):
        module.BiLSTM = stock_bilstm  # type: ignore[attr-defined]
    vocabulary = Vocabulary.from_vectors("bundled")
    model = BiDAF(BiDAFConfig.preset("paper"), vocabulary)
    model.compile(keras.optimizers.Adadelta(0.5))
    model.fit(Batches(read_examples(data), vocabulary, _BATCH_SIZE), shuffle=False, verbose=0, callbacks=[callback])


def time_steps(kind: str, data: str, steps: int) -> None:
    """Print the examples a second after the warm-up, and leave. Both kinds get the same batches."""
    ends: list[float] = []

    def after_step(*_: Any, **__: Any) -> None:
        ends.append(time.perf_counter())
        if len(ends) == _WARM_UP_STEPS + steps:
            print(steps * _BATCH_SIZE / (ends[-1] - ends[_WARM_UP_STEPS - 1]), flush=True)
            os._exit(0)

    if kind == "stock":
        import keras  # before bidaf_keras, which would change TensorFlow's defaults

        run_stock(data, keras.callbacks.LambdaCallback(on_train_batch_end=after_step))
    else:
        from bidaf_keras.cli import app
        from bidaf_keras.training.reporting import Reporter

        Reporter.step = after_step  # type: ignore[method-assign]
        app(["train", data, "--output", "model", "--recipe", "paper", "--vectors", "bundled", "--devices", "cpu"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="SQuAD 1.1 dev will do; no model is kept")
    parser.add_argument("--steps", type=int, default=25)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--only", choices=("stock", "bidaf"), help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    data = str(arguments.data.resolve())
    if arguments.only:
        time_steps(arguments.only, data, arguments.steps)
        return
    rates: dict[str, list[float]] = {"stock": [], "bidaf": []}
    for kind in list(rates) * arguments.rounds:
        command = [sys.executable, __file__, data, "--steps", str(arguments.steps), "--only", kind]
        with tempfile.TemporaryDirectory() as folder:
            rates[kind].append(float(subprocess.check_output(command, cwd=folder)))
        print(f"{kind}: {rates[kind][-1]:.1f} examples a second", flush=True)
    print(f"{statistics.mean(rates['bidaf']) / statistics.mean(rates['stock']):.2f} times faster")


if __name__ == "__main__":
    main()
