"""Fits a bundled model's scores again, in place. Run it after changing the ranking, the choice or the evidence."""

import dataclasses
import json
from pathlib import Path

from benchmarks import question_sets
from bidaf_keras import read_examples
from bidaf_keras.answering.calibration import Trial, calibration_trials, fit_on_trials
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.data.augmentation import keywords_only
from bidaf_keras.storage import layout
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import Calibration
from bidaf_keras.support.cores import available_cores
from scripts import tuning_trials

# The folders' questions are the only ones that were written before the text was read, and they are few.
_FOLDER_REPEATS = 4


def trials_by_set(data: Path, root: Path) -> dict[str, list[Trial]]:
    """Many kinds of question and text, none of them from a part that is reported on."""
    squad = question_sets.squad(data).tuning
    keywords = [dataclasses.replace(example, question=keywords_only(example.question)) for example in squad]
    sets = tuning_trials.searched_trials(data, root, answerable=False)
    sets["SQuAD"] = calibration_trials(squad, 600)
    sets["keywords"] = calibration_trials(keywords, 150)
    sets["SQuAD 2.0"] = calibration_trials(question_sets.squad(data, "2.0").tuning, 600)  # half are unanswerable
    for name in ("tydiqa", "sleepqa", "fairytaleqa"):
        sets[name] = calibration_trials(read_examples(data / f"more/{name}-dev.json.gz"), 120)
    return sets


def fitted(model: str | Path, trials: list[Trial], cache: Path) -> Calibration:
    with tuning_trials.remembering(model, cache) as runtime:
        return fit_on_trials(SpanFinder(runtime, available_cores()), trials)


def calibrate(model: str, data: Path, root: Path, cache: Path, most: int | None = None) -> None:
    sets = {name: tuning_trials.thinned(trials, most) for name, trials in trials_by_set(data, root).items()}
    sets["folders"] *= _FOLDER_REPEATS
    trials = [trial for of_set in sets.values() for trial in of_set]
    stored = StoredModel.open(model)
    manifest = stored.manifest | {"calibration": fitted(stored.folder, trials, cache)}
    if layout.is_deep(model):
        manifest[layout.ENSEMBLE_CALIBRATION] = fitted(model, trials, cache)
    (stored.folder / layout.MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = tuning_trials.argument_parser(__doc__)
    parser.add_argument("--model", default="bundled", help="'deep' or a model folder")
    arguments = parser.parse_args()
    calibrate(arguments.model, arguments.data, arguments.root, arguments.cache, arguments.most)
