import dataclasses
import json

import numpy as np
import pytest

from bidaf_keras.storage.loading import StoredModel
from tests import forking
from tests.helpers import toy_examples, write_examples
from tests.training import runs


@pytest.mark.slow
def test_the_command_trains_alike_on_one_device_and_on_two_replicas(tmp_path):
    """Five questions do not split evenly, and no question may lose a passage to the other replica."""
    examples = [dataclasses.replace(one, heading=f"notes > part {row}") for row, one in enumerate(toy_examples(21))]
    settings = ["--set=passages=3", "--set=relevance=true", "--set=headings=true"]
    results = []
    for name, devices in (("one", "cpu"), ("two", "cpu:0,cpu:1")):
        folder = tmp_path / name
        folder.mkdir()
        write_examples(folder / "data.jsonl", examples)
        summary = json.loads(forking.python(*runs.arguments(folder, *settings, "--devices", devices)).stdout)
        results.append((runs.final_weights(folder), [epoch["loss"] for epoch in summary["history"]]))

    (weights, losses), (weights_on_two, losses_on_two) = results
    assert losses[1] < losses[0] and losses_on_two == pytest.approx(losses, rel=1e-5)
    np.testing.assert_allclose(weights_on_two, weights, atol=1e-5, rtol=0)
    assert StoredModel.open(tmp_path / "two/model").config.headings
