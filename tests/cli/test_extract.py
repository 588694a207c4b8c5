import csv
import json
import os
import signal
import subprocess
import sys

import openpyxl
import pytest

from bidaf_keras import BiDAFError
from bidaf_keras.cli.tables import writer_for
from tests.documents.helpers import pdf, printed
from tests.helpers import CONTEXT, QUESTION, ROOT, bidaf, refusal

HEIGHT = "How tall is the lighthouse?"
QUESTIONS = ("--question", QUESTION, "--question", HEIGHT)
FORMULAS = ["=SUM(A1:A9)", "+cmd|calc", "-rf", "@home", " =1+1", "\t=1+1", "-2+3"]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_each_file_gets_a_row_whether_or_not_it_can_be_read(tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "a.txt").write_text(CONTEXT)
    (folder / "b.pdf").write_bytes(pdf(printed("Yeast makes bread rise."), printed(CONTEXT.replace("1874", "1902"))))
    (folder / "c.pdf").write_bytes(b"%PDF-1.7 and no more")
    (folder / "d.txt").write_text("Yeast makes bread rise.")
    (folder / "e.txt").symlink_to("gone")
    (folder / "photo.png").write_bytes(b"\x89PNG")

    def run(output, threads):
        flags = ("--output", output, "--threads", threads, "--min-score", 0.25)
        return bidaf("extract", "docs", *QUESTIONS, *flags, cwd=tmp_path, env={"PYTHONPATH": str(ROOT)})

    result = run("table.jsonl", 2)
    assert result.stdout == "" and "1 .png" in result.stderr and "Files read: 3 of 5." in result.stderr
    rows = list(map(json.loads, (tmp_path / "table.jsonl").read_text().splitlines()))
    text, paged, damaged, off_topic, link = rows
    assert [row["file"] for row in rows] == ["docs/a.txt", "docs/b.pdf", "docs/c.pdf", "docs/d.txt", "docs/e.txt"]
    assert (text[QUESTION], text[f"{QUESTION} (page)"], text["error"]) == ("1874", None, None)
    assert text[f"{HEIGHT} (sentence)"] == "It stands 41 metres tall." and 0.25 <= text[f"{HEIGHT} (score)"] <= 1
    assert (paged[QUESTION], paged[f"{QUESTION} (page)"]) == ("1902", 2)
    assert "c.pdf" in damaged["error"] and damaged[QUESTION] is None
    assert set(off_topic.values()) == {"docs/d.txt", None}
    assert "broken link" in link["error"]

    run("table.csv", 1)
    as_text = [["" if cell is None else str(cell) for cell in row.values()] for row in rows]
    assert read_csv(tmp_path / "table.csv") == [list(text), *as_text]


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = [*FORMULAS, "{=A1}", "007", "https://example.org", "<r>a & b</r>", "two\nlines"]
    path = tmp_path / "table.XLSX"
    writer_for(path)(path, ["=head"], [[cell] for cell in [*texts, "name\udcff", 0.5]])
    [cells] = openpyxl.load_workbook(path).active.columns
    assert [cell.value for cell in cells] == ["=head", *texts, "name\\udcff", 0.5]
    assert {cell.data_type for cell in cells[:-1]} == {"s"}
    with pytest.raises(BiDAFError, match="Row 2, column 1 does not fit"):
        writer_for(path)(path, ["head"], [["x" * 40_000]])


def test_text_stays_text_in_csv(tmp_path):
    harmless = ["-18", "+3.5%", "a = b", 'say "é",\ntwice']
    path = tmp_path / "table.csv"
    writer_for(path)(path, ["=head"], [[cell] for cell in FORMULAS + harmless])
    assert [cell for [cell] in read_csv(path)] == ["'=head", *(f"'{one}" for one in FORMULAS), *harmless]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--output", "table.json"], "must end in .csv, .xlsx or .jsonl"),
        (["--question", QUESTION], "Two columns would be named"),
        (["--question", " "], "question is blank"),
        (["--model", "missing", "--threads", "2"], "missing"),
        (["table.csv"], "also an input"),
    ],
)
def test_a_mistake_is_named_and_the_old_table_stays(tmp_path, arguments, message):
    (tmp_path / "table.csv").write_text("old")
    common = ("extract", ROOT / "examples/handbook", *QUESTIONS, "--output", "table.csv")
    assert message in refusal(*common, *arguments, cwd=tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("table.csv", "old")]


@pytest.mark.skipif(os.name == "nt", reason="needs named pipes and signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["interrupted", "terminated"])
def test_the_workers_end_with_the_command(tmp_path, stop):
    os.mkfifo(tmp_path / "endless.txt")
    paths = (tmp_path / "endless.txt", ROOT / "examples/handbook")
    flags = ("--output", tmp_path / "table.csv", "--threads", "2")
    line = [sys.executable, "-m", "bidaf_keras", "extract", *paths, *QUESTIONS, *flags]

    def hear_interrupts():  # a shell's background jobs ignore them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    # The pipe opens once a worker is reading it.
    process = subprocess.Popen(line, cwd=ROOT, stderr=subprocess.PIPE, text=True, preexec_fn=hear_interrupts)
    with process, paths[0].open("w"):
        process.send_signal(stop)
        _, errors = process.communicate(timeout=300)  # standard error ends only when every worker has closed it
    assert process.returncode and "Traceback" not in errors and not (tmp_path / "table.csv").exists()
