import json

import keras
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bidaf_keras import Batches, BiDAFError, Example, SpanScores
from tests.helpers import FEW_LAYERS, bidaf, tiny_model, toy_examples, write_examples


@pytest.mark.slow
def test_stock_callbacks_use_the_scores_of_the_evaluate_command(tmp_path):
    held_out = [*toy_examples(40, seed=1), Example("Where is the mill?", "The barn is red. " * 150, ("red",))]
    model = tiny_model(**FEW_LAYERS)
    model.compile(keras.optimizers.Adam(0.02))
    callbacks = [
        keras.callbacks.EarlyStopping("val_f1", mode="max", min_delta=100),
        keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", "val_f1", mode="max", save_best_only=True),
        keras.callbacks.TensorBoard(tmp_path / "logs"),
        SpanScores(held_out),  # listed last, where Keras would run it too late for the others
    ]
    history = model.fit(
        Batches(toy_examples(160), model.vocabulary, 8), epochs=9, callbacks=callbacks, verbose=0
    ).history
    assert len(history["val_f1"]) == 2 and history["val_f1"][0] != history["val_f1"][1]
    logged = EventAccumulator(str(tmp_path / "logs/validation")).Reload()
    assert {"epoch_f1", "epoch_exact_match"} <= {*logged.Tags()["scalars"], *logged.Tags()["tensors"]}

    data = write_examples(tmp_path / "held-out.jsonl", held_out)
    result = bidaf("evaluate", data, "--model", tmp_path / "best.keras", "--json")
    scores, best = json.loads(result.stdout), max(zip(history["val_f1"], history["val_exact_match"], strict=True))
    assert (scores["f1"], scores["exact_match"]) == best
    assert "tensorflow" not in result.stderr.lower()


@pytest.mark.parametrize(("examples", "message"), [([], "at least one"), ([Example("Who?", "Ann")], "has no answer")])
def test_examples_that_cannot_be_scored_are_refused_before_training(examples, message):
    with pytest.raises(BiDAFError, match=message):
        SpanScores(examples)
