import json
import shutil

import pytest

from bidaf_keras import BiDAFError, Reader
from tests.helpers import ROOT


@pytest.mark.parametrize("calibration", [{}, [], "x", {"logit": 1}, {"bias": "1"}, {"bias": 1, "logit": float("nan")}])
def test_it_is_refused_when_the_model_is_loaded(tmp_path, calibration):
    path = shutil.copytree(ROOT / "tests/formats/1/model", tmp_path / "model") / "bidaf.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"calibration": calibration}))
    with pytest.raises(BiDAFError, match=r"bidaf\.json is damaged: its calibration"):
        Reader.load(path.parent)
