import json
import os
import subprocess
import sys

import click
import pytest

from bidaf_keras import Example
from tests.helpers import CONTEXT, QUESTION, bidaf, refusal, write_examples

EXAMPLES = [Example(QUESTION, CONTEXT, ("1874",), id="a"), Example(" ", CONTEXT, ("granite",), id="b")]


def test_ask_reads_an_argument_standard_input_or_files(tmp_path):
    assert bidaf("ask", QUESTION, "--context", CONTEXT).stdout == "1874\n"
    assert bidaf("ask", QUESTION, input=CONTEXT).stdout == "1874\n"
    (tmp_path / "a.md").write_text("# Bread\n\nYeast makes it rise.")
    (tmp_path / "b.txt").write_text(CONTEXT, "utf-16")
    result = bidaf("ask", QUESTION, "a.md", "b.txt", "--top-k", 2, "--json", cwd=tmp_path)
    best, _ = json.loads(result.stdout)
    assert (best["answer"], best["source"], best["start"], result.stderr) == ("1874", "b.txt", 28, "")


def test_a_terminal_gets_the_answer_highlighted_and_no_control_characters_of_the_text():
    terminal, child = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "bidaf_keras", "ask", QUESTION, "--context", f"\x1b[2J{CONTEXT}"]
    subprocess.run(command, stdout=child, check=True)
    shown = os.read(terminal, 4096).decode()
    assert "built in \x1b[32m\x1b[1m1874\x1b[0m from local granite." in shown and "\x1b[2J" not in shown


def test_predict_and_evaluate_agree_and_a_blank_question_loses_nothing_else(tmp_path):
    data, output = write_examples(tmp_path / "data.jsonl", EXAMPLES), tmp_path / "answers.json"
    assert "id 'b'. The question is blank." in bidaf("predict", data, "--output", output).stderr
    assert json.loads(output.read_text()) == {"a": "1874", "b": ""}
    for source in ([], ["--predictions", output]):
        assert json.loads(bidaf("evaluate", data, *source, "--json").stdout) == {
            "exact_match": 50,
            "f1": 50,
            "total": 2,
        }


def test_a_folder_is_asked_and_the_terminal_shows_the_place_and_the_documents_own_text(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/blank.txt").write_text("")
    (tmp_path / "notes/a.txt").write_text("Lids.\f2.1. Bridges\n\n  It was designed by Mar-\n  garet Reed.")
    terminal, child = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "bidaf_keras", "ask", "Who designed it?", "notes"]
    result = subprocess.run(command, stdout=child, stderr=subprocess.PIPE, check=True, cwd=tmp_path, text=True)
    shown = click.unstyle(os.read(terminal, 4096).decode())
    assert shown.startswith("Mar-\r\n  garet Reed  (") and "notes/a.txt, page 2, 2.1. Bridges)" in shown
    assert (
        "It was designed by Mar-\r\n    garet Reed." in shown and "Skipped: notes/blank.txt is blank." in result.stderr
    )


def test_questions_may_name_a_file_or_a_folder(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.html").write_text(f"<p>{CONTEXT}")
    rows = [f"{name},{QUESTION},{name},1874" for name in ("notes/a.html", "gone.pdf", "notes")]
    (tmp_path / "data.csv").write_text("\n".join(["id,question,file,answer", *rows]))
    result = bidaf("predict", tmp_path / "data.csv", "--output", tmp_path / "answers.json")
    assert json.loads((tmp_path / "answers.json").read_text()) == {
        "notes/a.html": "1874",
        "gone.pdf": "",
        "notes": "1874",
    }
    assert "gone.pdf does not exist" in result.stderr


def test_explain_does_not_write_over_a_page_in_the_folder(tmp_path):
    (tmp_path / "a.html").write_text(CONTEXT)
    assert "is also an input" in refusal("explain", QUESTION, ".", "--output", "a.html", cwd=tmp_path)
    assert (tmp_path / "a.html").read_text() == CONTEXT


def test_explain_writes_its_page(tmp_path):
    bidaf("explain", QUESTION, "--context", CONTEXT, cwd=tmp_path)
    assert "<mark>1874</mark>" in (tmp_path / "explanation.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", " ", "--context", CONTEXT], "The question is blank."),
        (["ask", QUESTION, "--context", ""], "The context is blank."),
        (["ask", QUESTION, "missing.txt"], "missing.txt does not exist."),
        (["ask", QUESTION, "paper.pdf"], "paper.pdf is a damaged or incomplete PDF"),
        (["ask", QUESTION, "--context", CONTEXT, "--model", "."], "is not a model folder"),
        (["evaluate", "broken.json"], "broken.json, line 1, column 2: malformed JSON"),
        (["predict", "data.jsonl", "--output", "data.jsonl"], "is also an input"),
        (["train", "data.jsonl", "--output", "."], "exists and is not a model"),
        (["train", "data.jsonl", "--output", "model", "--set", "dropuot=0"], "Unknown setting 'dropuot'"),
        (["train", "data.jsonl", "--output", "model", "--epochs", "0"], "epochs must be at least 1"),
        (["train", "broken.json", "--output", "model"], "malformed JSON"),
        (["export", "--output", "out", "--model", "missing"], "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_mistake_gets_one_message(tmp_path, arguments, message):
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-1.7")
    (tmp_path / "broken.json").write_text("{oops")
    write_examples(tmp_path / "data.jsonl", EXAMPLES)
    assert message in refusal(*arguments, cwd=tmp_path)
    assert len(list(tmp_path.iterdir())) == 3
