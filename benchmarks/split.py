"""Splits a data set by article, into OUTPUT/first.jsonl and OUTPUT/rest.jsonl."""

import argparse
import dataclasses
import json
import zlib
from pathlib import Path

from bidaf_keras import Example, read_examples
from bidaf_keras.answering.calibration import articles
from bidaf_keras.data.alignment import locate_answer
from bidaf_keras.data.records import to_record


def passage_around_answer(example: Example, characters: int) -> Example:
    """The answer, with about `characters` of its context around it, divided at random between its sides."""
    location = locate_answer(example)
    if location is None:
        return example
    before = zlib.crc32(example.question.encode()) % characters
    start = example.context.rfind(" ", 0, max(0, location.start - before)) + 1
    end = example.context.find(" ", location.end + characters - before)
    return dataclasses.replace(
        example,
        context=example.context[start : end if end >= 0 else None],
        answers=(example.context[location.start : location.end],),
        answer_starts=(location.start - start,),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("count", type=int, help="how many articles go to the first part")
    parser.add_argument("output", type=Path)
    parser.add_argument("--passages", type=int, metavar="CHARACTERS", help="cut each context around its answer")
    arguments = parser.parse_args()

    examples = read_examples(arguments.data)
    first = set(list(articles(examples))[: arguments.count])
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, is_first in (("first", True), ("rest", False)):
        part = [example for example in examples if ((example.title or example.context) in first) == is_first]
        print(f"{name}: {len(part):,} questions on {len(articles(part))} articles")
        if arguments.passages:
            part = [passage_around_answer(example, arguments.passages) for example in part]
        lines = "".join(json.dumps(to_record(example)) + "\n" for example in part)
        (arguments.output / f"{name}.jsonl").write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    main()
