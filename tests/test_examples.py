import re

import pytest

from tests import forking
from tests.encoders import write_checkpoint
from tests.helpers import ROOT, python


@pytest.mark.slow
def test_the_example_goes_from_a_csv_file_to_both_exports(tmp_path):
    script = ROOT / "examples/fit_and_export.py"
    assert "from bidaf_keras." not in script.read_text()  # only public names
    output = forking.python(script, ROOT / "examples/questions.csv", tmp_path).stdout
    scores = [float(score) for score in re.findall(r"val_f1: ([\d.]+)", output)]
    assert 3 <= len(scores) < 10 and max(scores) > 50  # it stopped early
    answers = dict(re.findall(r"^From (\w+): (.*)", output, re.MULTILINE))
    assert list(answers) == ["memory", "onnx", "saved_model"]
    assert len(set(answers.values())) == 1 and "1.7" in answers["memory"]


def test_a_folder_is_asked():
    questions = "How long is the warranty?\n\nWho won the chess final?\n"
    first, second = python("examples/ask_a_folder.py", "examples/handbook", input=questions).stdout.splitlines()
    assert first.startswith("two years") and first.endswith("manual.md)")
    assert second == "The documents do not seem to say."


def test_the_doubtful_answers_come_first():
    lines = python("examples/review_doubtful.py", "examples/questions.csv").stdout.splitlines()
    scores = [float(line.split()[0]) for line in lines]
    assert len(scores) == 5 and scores == sorted(scores) and scores[0] < scores[-1]


@pytest.mark.slow
def test_an_encoder_is_added(tmp_path):
    checkpoint = write_checkpoint(tmp_path / "bert")
    output = forking.python(
        "examples/add_an_encoder.py", "examples/questions.csv", checkpoint, tmp_path / "model"
    ).stdout
    assert "1.7" in output.splitlines()[-1]
    assert {"model.onnx", "piece_table.bin"} <= {path.name for path in (tmp_path / "model").iterdir()}


@pytest.mark.slow
def test_an_own_model_is_scored_as_it_learns():
    output = forking.python("examples/own_model.py", "examples/questions.csv").stdout
    scores = [float(score) for score in re.findall(r"val_f1: ([\d.]+)", output)]
    assert len(scores) == 20 and scores[-1] > scores[0] + 20
