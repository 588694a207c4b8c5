"""Fits the bundled model's scores again. Run it after changing the ranking or the evidence."""

import argparse
import dataclasses
import json
from pathlib import Path

from benchmarks import question_sets
from bidaf_keras import Reader, read_examples
from bidaf_keras.answering.calibration import Trial, calibration_trials, fit_on_trials
from bidaf_keras.data.augmentation import keywords_only
from bidaf_keras.storage import layout


def trials(data: Path) -> list[Trial]:
    """Many kinds of question and text, none of them from a part that is reported on."""
    squad = question_sets.squad(data).tuning
    keywords = [dataclasses.replace(example, question=keywords_only(example.question)) for example in squad]
    found = calibration_trials(squad, 1200) + calibration_trials(keywords, 200)
    found += calibration_trials(question_sets.squad(data, "2.0").tuning, 900)  # half are on topic and unanswerable
    for name in question_sets.DOCUMENT_SETS:
        found += calibration_trials(question_sets.whole_documents(data, name).tuning, 300)
    for name in ("tydiqa", "sleepqa", "fairytaleqa"):
        found += calibration_trials(read_examples(data / f"more/{name}-dev.json.gz"), 200)
    return found


def calibrate(folder: Path, data: Path) -> None:
    calibration = fit_on_trials(Reader.load(folder).finder, trials(data))
    path = folder / layout.MANIFEST
    manifest = json.loads(path.read_bytes()) | {"calibration": calibration}
    path.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    calibrate(layout.BUNDLED, parser.parse_args().data)
