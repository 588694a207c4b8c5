import json
import sys

import click
import pytest

from bidaf_keras.cli import answering
from tests.helpers import CONTEXT, QUESTION, bidaf, refusal
from tests.server.service import Controlled

MANUAL = """# Pumps

The shop is Fish &amp; Chips.

## Sizes

| Pump | Weight |
|---|---|
| Heron | 6 kg |
| 鷺の巣 | 19 kg |

## Draining

Run these:

```sh
pumpctl stop
pumpctl drain \x1b[2J
```
"""


@pytest.fixture
def shown(reader, monkeypatch, capsys):
    """What a command prints, with a model that gives this answer."""

    def run(command, question, answer, is_terminal=True):
        model = Controlled(reader)
        model.answers = [answer]
        monkeypatch.setattr(answering, "load_reader", lambda *_, **__: model.reader)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
        command.main([question, "--context", MANUAL, "--top-k", "1"], standalone_mode=False)
        return click.unstyle(capsys.readouterr().out).splitlines()

    return run


def test_a_terminal_gets_a_row_under_its_header_and_a_pipe_the_answer_alone(shown):
    first, *table = shown(answering.ask, "How much weight has that pump?", "19 kg")
    assert first.startswith("19 kg  (score ") and first.endswith(", Pumps > Sizes)")
    assert table == ["  Pump   │ Weight", "  ───────┼───────", "  鷺の巣 │ 19 kg"]
    assert shown(answering.ask, "How much weight has that pump?", "19 kg", is_terminal=False) == ["19 kg"]


@pytest.mark.parametrize("command", [answering.ask, answering.search], ids=["ask", "search"])
def test_commands_keep_their_lines_and_give_a_terminal_no_orders(shown, command):
    first, *lines = shown(command, "How do I drain it?", "pumpctl stop")
    assert "Pumps > Draining" in first
    assert lines[-4:] == ["  Run these:", "", "  pumpctl stop", r"  pumpctl drain \x1b[2J"]


def test_the_answer_itself_is_as_written_in_a_terminal(shown):
    assert shown(answering.ask, "Which shop?", "Fish & Chips")[0].startswith("Fish &amp; Chips  (score")
    first, second, *_ = shown(answering.ask, "Which words?", "stop pumpctl drain")
    assert first.endswith("stop") and second.startswith("pumpctl drain")


def test_search_gives_json(tmp_path):
    (tmp_path / "a.txt").write_text("The mill grinds oats.")
    (tmp_path / "b.txt").write_text(CONTEXT)
    results = json.loads(bidaf("search", QUESTION, "a.txt", "b.txt", "--json", cwd=tmp_path).stdout)
    assert [(one["source"], one["text"]) for one in results] == [("b.txt", CONTEXT), ("a.txt", "The mill grinds oats.")]


def test_predict_writes_no_json_into_a_file_named_as_a_table(tmp_path):
    (tmp_path / "questions.csv").write_text(f"question,context\n{QUESTION},{CONTEXT}")
    assert "bidaf extract" in refusal("predict", "questions.csv", "--output", "answers.CSV", cwd=tmp_path)
    assert not (tmp_path / "answers.CSV").exists()
