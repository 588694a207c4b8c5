import json
from pathlib import Path
from random import Random

import pytest

from bidaf_keras import read_examples
from scripts.training_data import office_tables
from scripts.training_data.office_tables import NAME, Cell, Column, Table

MEASURING_SET = Path(__file__).parents[2] / "benchmarks" / "table_questions.json"
PUMPS = Table(
    "Pumps",
    "Model",
    ["Osprey", "Heron", "Swift"],
    [
        Column("Flow", "Flow", "Flow of <row>?", "Which moves <value>?", ["65 l/min", "80 l/min", "20 l/min"]),
        Column("Weight", "Weight", "Weight of <row>?", "Which weighs <value>?", ["9 kg", "9 kg", ""]),
    ],
)


def misplaced_answers(data_set):
    return [
        question["id"]
        for article in data_set["data"]
        for paragraph in article["paragraphs"]
        for question in paragraph["qas"]
        for answer in question["answers"]
        if not answer["text"] or not paragraph["context"].startswith(answer["text"], answer["answer_start"])
    ]


def test_the_questions_asked_for_are_made_and_their_answers_are_in_place(tmp_path):
    data_set = office_tables.make_data_set(1001, seed=3)
    path = tmp_path / "tables.json"
    path.write_text(json.dumps(data_set))
    assert len(read_examples(path)) == 1001
    assert misplaced_answers(data_set) == []


def test_the_seed_decides_the_data():
    first, again, other = (office_tables.make_data_set(20, seed)["data"][0]["paragraphs"] for seed in (1, 1, 2))
    assert first == again
    assert first[0]["context"] != other[0]["context"]


@pytest.mark.parametrize("seed", range(10))
def test_a_repeated_value_is_placed_in_its_own_row(seed):
    context, starts = office_tables.write_context(Random(seed), PUMPS)
    assert starts[Cell(0, 1)] == context.index("9 kg")
    assert starts[Cell(1, 1)] == context.rindex("9 kg")
    assert Cell(2, 1) not in starts


def test_a_row_is_found_only_by_a_value_that_no_other_has():
    def answers(cell):
        return {office_tables.write_question(Random(seed), PUMPS, cell)[1] for seed in range(30)}

    assert answers(Cell(1, 0)) == {Cell(1, 0), Cell(1, NAME)}
    assert answers(Cell(1, 1)) == {Cell(1, 1)}


def test_the_measuring_set_has_its_answers_in_place():
    assert len(read_examples(MEASURING_SET)) == 100
    assert misplaced_answers(json.loads(MEASURING_SET.read_text(encoding="utf-8"))) == []
