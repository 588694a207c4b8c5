import dataclasses

import numpy as np
import pytest

from bidaf_keras import BiDAFError, Reader
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.saving import save_model
from bidaf_keras.training.averaging import average_models
from tests import forking
from tests.helpers import ROOT

FOLDER = ROOT / "tests/formats/2/model"


@pytest.fixture
def first():
    return dataclasses.replace(StoredModel.open(FOLDER).data(), calibration={"bias": 1.0})


def shifted(data):
    return dataclasses.replace(data, weights={name: values + 1 for name, values in data.weights.items()})


def test_the_mean_is_weighted_and_has_the_first_ones_settings(first):
    second = dataclasses.replace(shifted(first), config=dataclasses.replace(first.config, relevance=False))
    mean = average_models(first, second, 0.7)
    for name, values in first.weights.items():
        np.testing.assert_allclose(mean.weights[name], values + 0.3, atol=1e-6)
    assert mean.config == first.config and mean.calibration is None


def test_unlike_models_are_refused(first):
    with pytest.raises(BiDAFError, match="differ in end_lstm, no_answer"):
        average_models(first, StoredModel.open(ROOT / "tests/formats/1/model").data(), 0.5)
    other_table = first.table._replace(scales=first.table.scales * 2)
    for changes in ({"words": first.words[::-1]}, {"table": other_table}):
        with pytest.raises(BiDAFError, match="words or word vectors differ"):
            average_models(first, dataclasses.replace(first, **changes), 0.5)


def test_models_with_no_common_ancestor_are_pointed_to_an_ensemble(first):
    random = np.random.default_rng(0)
    unrelated = {name: random.permuted(values.ravel()).reshape(values.shape) for name, values in first.weights.items()}
    with pytest.raises(BiDAFError, match=r"no common ancestor.*ensemble"):
        average_models(first, dataclasses.replace(first, weights=unrelated), 0.5)


@pytest.mark.slow
def test_the_command_writes_a_model_that_answers(first, tmp_path):
    save_model(shifted(first), tmp_path / "second", overwrite=False, extra_files={})
    forking.bidaf("average", FOLDER, tmp_path / "second", "--share", 0.25, "--output", tmp_path / "mean")
    stored = StoredModel.open(tmp_path / "mean")
    np.testing.assert_allclose(stored.data().weights["fusion/bias"], first.weights["fusion/bias"] + 0.75, atol=1e-6)
    assert [part["share"] for part in stored.manifest["training"]["average_of"]] == [0.25, 0.75]
    assert stored.has("model.onnx") and Reader.load(stored.folder).answer("Where?", "The mill is red.").answer
