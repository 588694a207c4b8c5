import json

import pytest

from bidaf_keras import BiDAFError
from bidaf_keras.training.devices import Devices

CLUSTER = {"worker": ["127.0.0.1:1"]}
TASK = {"type": "worker", "index": 0}


@pytest.mark.parametrize(
    "config",
    [
        {"task": TASK},
        {"clusters": CLUSTER, "task": TASK},
        {"cluster": {}, "task": TASK},
        {"environment": "cloud"},
        [],
    ],
)
def test_a_tf_config_without_a_cluster_is_refused(monkeypatch, config):
    monkeypatch.setenv("TF_CONFIG", json.dumps(config))
    with pytest.raises(BiDAFError, match="TF_CONFIG is not valid: it needs a 'cluster' and a 'task'"):
        Devices()
