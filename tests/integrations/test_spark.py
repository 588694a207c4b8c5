import os
import shutil
import sys
from importlib.util import find_spec

import pandas as pd
import pytest

from tests.helpers import CONTEXT, QUESTION, ROOT, python


@pytest.mark.slow
@pytest.mark.skipif(not find_spec("pyspark") or not shutil.which("java"), reason="needs pyspark and Java")
def test_the_example_answers_a_table_on_a_local_spark(tmp_path):
    contexts = [CONTEXT, None, 'A "tall" tower, they say.\n' + CONTEXT.replace("1874", "1902")]
    pd.DataFrame({"id": list("abc"), "question": QUESTION, "context": contexts}).to_csv(
        tmp_path / "in.csv", index=False
    )
    local = {
        "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": os.fspath(ROOT),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
    }
    python(ROOT / "examples/answer_on_spark.py", "in.csv", "answers", cwd=tmp_path, env=local)
    table = pd.read_parquet(tmp_path / "answers").sort_values("id")
    assert list(table.prediction) == ["1874", "", "1902"]
    assert list(table.score > 0) == [True, False, True]
