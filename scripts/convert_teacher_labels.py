"""Joins teacher labels in the prototype's .npz layout with their data set, as `bidaf label` would write it."""

import argparse
import dataclasses
import json
from pathlib import Path

import numpy as np

from bidaf_keras import read_examples
from bidaf_keras.cli.training import DEFAULT_TEACHER
from bidaf_keras.data.examples import TeacherLabels
from bidaf_keras.data.records import to_record
from bidaf_keras.support.atomic import new_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labels", type=Path, help="arrays `ids` (N), and `offsets` and `logits` (N, 2, pieces)")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    arrays = np.load(arguments.labels)
    columns = zip(arrays["ids"].astype(str), arrays["offsets"], arrays["logits"], strict=True)
    labels = {name: TeacherLabels(offsets, logits) for name, offsets, logits in columns}
    examples = read_examples(arguments.data)
    with new_file(arguments.output) as draft, draft.open("w", encoding="utf-8") as file:
        for example in examples:
            labelled = dataclasses.replace(example, teacher=labels.get(example.id))
            file.write(json.dumps(to_record(labelled, DEFAULT_TEACHER)) + "\n")
    print(f"{sum(example.id in labels for example in examples):,} of {len(examples):,} examples have labels.")


if __name__ == "__main__":
    main()
