"""Makes up office tables and questions on them, in SQuAD's layout, to teach a reader to keep to the right row.

The contexts are the prose that the model reads for a table, a definition list or "Label: value" lines.
"""

import argparse
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

SOURCE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
QUESTIONS_PER_TABLE = 4
MOST_CELLS = 24  # keeps a table about as long as a passage
NAME = -1  # in place of a column's number: the row's own name


class Column(NamedTuple):
    label: str
    synonyms: str
    asks: str
    finds: str
    cells: list[str]  # empty where the table has a gap


class Table(NamedTuple):
    title: str
    thing: str  # what a row is called, such as "Product"
    rows: list[str]
    columns: list[Column]


class Cell(NamedTuple):
    row: int
    column: int


Pieces = Iterator[str | Cell]


def pick(random: Random, alternatives: str) -> str:
    return random.choice(alternatives.split("|"))


def fill(random: Random, pattern: str, chosen: dict[str, str]) -> str:
    """The pattern with its {placeholders} filled in. `chosen` keeps one format for all the values of a column."""

    def replace(match: re.Match[str]) -> str:
        if match[1] not in SOURCE["words"]:
            low, high = map(int, match[1].split("-"))
            return str(random.randint(low, high))
        alternatives = SOURCE["words"][match[1]]
        word = pick(random, alternatives)
        if all("{" in alternative for alternative in alternatives.split("|")):
            word = chosen.setdefault(match[1], word)
        return fill(random, word, chosen)

    return re.sub(r"\{(.+?)\}", replace, pattern)


def make_values(random: Random, patterns: str, count: int) -> list[str]:
    if all("{" in pattern for pattern in patterns.split("|")):
        patterns = pick(random, patterns)
    chosen: dict[str, str] = {}
    return [fill(random, pick(random, patterns), chosen) for _ in range(count)]


def make_table(random: Random) -> Table:
    titles, things, row_names, column_kinds = random.choice(list(SOURCE["subjects"].values()))
    kinds = column_kinds.split("|")
    kinds = random.sample(kinds, min(len(kinds), random.choice([1, 2, 2, 3, 3, 4, 4, 5, 6])))
    row_count = random.randint(3, min(9, MOST_CELLS // len(kinds)))
    rows = list(dict.fromkeys(make_values(random, row_names, 5 * row_count)))[:row_count]
    columns: list[Column] = []
    for kind in kinds:
        labels, patterns, asks, finds = SOURCE["columns"][kind]
        cells = make_values(random, patterns, len(rows))
        if columns and random.random() < 0.15:
            cells[random.randrange(len(rows))] = ""
        columns.append(Column(pick(random, labels), labels, asks, finds, cells))
    return Table(pick(random, titles), pick(random, things), rows, columns)


def filled_cells(table: Table, row: int) -> list[tuple[str, Cell]]:
    return [(column.label, Cell(row, number)) for number, column in enumerate(table.columns) if column.cells[row]]


def sentence(named_cells: list[tuple[str, Cell]]) -> Pieces:
    for place, (label, cell) in enumerate(named_cells):
        yield from (", " if place else "", f"{label} is ", cell)
    yield ". "


def as_table(table: Table, random: Random) -> Pieces:
    """Osprey: Flow is 65 l/min, Weight is 9 kg."""
    if random.random() < 0.7:  # only a table's first passage has the header
        yield f"{table.thing}: {', '.join(column.label for column in table.columns)}. "
    for row in range(len(table.rows)):
        yield from (Cell(row, NAME), ": ", *sentence(filled_cells(table, row)))


def as_numbered_table(table: Table, random: Random) -> Pieces:
    """No. is 1, Model is Osprey, Flow is 65 l/min."""
    label, first = pick(random, "No.|#|Line|Pos."), random.randint(1, 30)
    for row in range(len(table.rows)):
        yield f"{label} is {first + row}, "
        yield from sentence([(table.thing, Cell(row, NAME)), *filled_cells(table, row)])


def as_table_led_by_a_value(table: Table, random: Random) -> Pieces:
    """65 l/min: Weight is 9 kg, Model is Osprey."""
    first, place = table.columns[0], random.randrange(len(table.columns))
    labels = [column.label for column in table.columns[1:]]
    yield f"{first.label}: {', '.join([*labels[:place], table.thing, *labels[place:]])}. "
    for row in range(len(table.rows)):
        cells = filled_cells(table, row)[1:]
        cells.insert(sum(cell.column <= place for _, cell in cells), (table.thing, Cell(row, NAME)))
        if first.cells[row].isdigit():  # a bare number is never a row's subject
            yield from sentence([(first.label, Cell(row, 0)), *cells])
        else:
            yield from (Cell(row, 0), ": ", *sentence(cells))


def as_comparison(table: Table, random: Random) -> Pieces:
    """Flow: Osprey is 65 l/min, Heron is 80 l/min."""
    if random.random() < 0.5:
        yield f"{pick(random, 'Feature|Detail|Property')}: {', '.join(table.rows)}. "
    for number, column in enumerate(table.columns):
        yield f"{column.label}: "
        for place, row in enumerate(row for row, value in enumerate(column.cells) if value):
            yield from (", " if place else "", Cell(row, NAME), " is ", Cell(row, number))
        yield ". "


def as_labelled_lines(table: Table, random: Random) -> Pieces:
    """Model: Osprey Flow: 65 l/min Weight: 9 kg"""
    lead, line_end = random.choice(["", f"{table.thing}: "]), random.choice([" ", "\n", ". "])
    for row in range(len(table.rows)):
        yield from (lead, Cell(row, NAME), line_end)
        for label, cell in filled_cells(table, row):
            yield from (f"{label}: ", cell, line_end)


def as_definitions(table: Table, random: Random) -> Pieces:
    """Osprey: 65 l/min. For a table of one column."""
    line_end = random.choice([" ", "\n", ". "])
    yield f"{table.columns[0].label} by {table.thing.lower()}: "
    for row in range(len(table.rows)):
        yield from (Cell(row, NAME), ": ", Cell(row, 0), line_end)


def read_cell(table: Table, cell: Cell) -> str:
    return table.rows[cell.row] if cell.column == NAME else table.columns[cell.column].cells[cell.row]


def write_context(random: Random, table: Table) -> tuple[str, dict[Cell, int]]:
    """The table's prose, and where each cell starts in it."""
    forms = [as_table, as_numbered_table, as_table_led_by_a_value, as_comparison, as_labelled_lines, as_definitions]
    [form] = random.choices(forms, [9, 1, 2, 3, 4, 15 if len(table.columns) == 1 else 0])
    page = fill(random, pick(random, "handbook|intranet|{company}|{Name} office guide|notes {2019-2031}"), {})
    context = f"{page} > {table.title}\n" if random.random() < 0.85 else ""
    starts = {}
    for piece in form(table, random):
        if isinstance(piece, Cell):
            starts[piece] = len(context)
        context += read_cell(table, piece) if isinstance(piece, Cell) else piece
    return context.rstrip(), starts


def write_question(random: Random, table: Table, cell: Cell) -> tuple[str, Cell]:
    """A question that asks for the cell or finds its row by it, and the cell that answers it."""
    column, value = table.columns[cell.column], read_cell(table, cell)
    is_unique = sum(value in other for other in column.cells) == 1
    if is_unique and random.random() < 0.35:
        own, general, answer = column.finds, SOURCE["wording"]["find"], Cell(cell.row, NAME)
    else:
        own, general, answer = column.asks, SOURCE["wording"]["ask"], cell
    nouns = [name for name in column.synonyms.split("|") if name not in SOURCE["wording"]["not_nouns"].split("|")]
    words = {
        "row": table.rows[cell.row].lower() if random.random() < 0.25 else table.rows[cell.row],
        "column": random.choice(nouns).lower(),
        "thing": "person" if table.thing == "Name" else table.thing.lower(),
        "value": value,
    }
    wording = pick(random, own if random.random() < 0.65 else general)
    question = re.sub(r"<(\w+)>", lambda match: words[match[1]], wording)
    return (question.lower().rstrip("?") if random.random() < 0.15 else question), answer


def make_data_set(count: int, seed: int) -> dict[str, Any]:
    random = Random(seed)
    articles = []
    made = 0
    while made < count:
        table = make_table(random)
        context, starts = write_context(random, table)
        cells = [cell for cell in starts if cell.column != NAME]
        questions = []
        for cell in random.sample(cells, min(len(cells), QUESTIONS_PER_TABLE, count - made)):
            question, answer = write_question(random, table, cell)
            answers = [{"text": read_cell(table, answer), "answer_start": starts[answer]}]
            questions.append({"id": f"office-{seed}-{made}", "question": question, "answers": answers})
            made += 1
        articles.append({"title": table.title, "paragraphs": [{"context": context, "qas": questions}]})
    return {"version": "1.1", "data": articles}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--questions", type=int, default=8000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    data_set = make_data_set(arguments.questions, arguments.seed)
    arguments.output.write_text(json.dumps(data_set, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    main()
