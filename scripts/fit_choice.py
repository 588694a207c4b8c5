"""Fits the settings of the choice of answers to a model, and measures what each hand-made rule is worth.

The model reads each tuning question's passages once. Copy the printed settings into answering/settings.py, and then
run scripts/calibrate_bundled.py.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from bidaf_keras.answering.calibration import Trial
from bidaf_keras.answering.candidates import best_candidates
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.settings import ChoiceSettings, settings_for
from bidaf_keras.runtimes.runtime import Runtime
from bidaf_keras.support.cores import available_cores
from scripts import tuning_trials

# The folders are what is reported on, but they have few questions.
SET_WEIGHTS = {"folders": 1.0, "manuals/dev": 4.0, "Debian": 1.0, "people": 3.0, "articles": 1.0}
FOLDER_SETS = ("folders", "manuals/dev")
MOST_MEAN_WORDS = 10.0  # over the sets of folders
# A change must gain this many points, so that settings do not follow a question or two.
LEAST_GAIN = 0.1

VALUES: dict[str, Sequence[Any]] = {
    "ranking_weight": (0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0),
    "sentence_weight": (0.0, 0.1, 0.25, 0.5, 0.75, 1.0),
    "relevance_weight": (0.5, 0.75, 1.0, 1.5, 2.0, 3.0),
    "command_weight": (0.0, 1.0, 2.0, 3.0),
    "heading_weight": (-20.0, -4.0, -2.0, 0.0, 1.0),
    "completeness_weight": (0.0, 0.25, 0.5, 1.0, 2.0),
    "extent_temperature": (1.0, 1.5, 2.0, 3.0),
    "extent_edges": (4, 6, 8, 12),
    "extends_facts": (False, True),
}
RULES_OFF: dict[str, dict[str, Any]] = {
    "the ranking's score": {"ranking_weight": 0.0},
    "sentences": {"sentence_weight": 0.0},
    "commands": {"command_weight": 0.0},
    "headings as answers": {"heading_weight": -20.0},
    "extents": {"extent_edges": 0},
    "completeness": {"completeness_weight": 0.0},
    "yes/no sentences": {"sentence_for_yes_or_no": False},
}


class Figures(NamedTuple):
    right: float  # in percent
    words: float
    passages: float


class Bench:
    """The tuning questions with their logits, on which any settings can be tried without the model."""

    def __init__(self, runtime: Runtime, trials: dict[str, list[Trial]], widest: ChoiceSettings) -> None:
        finder = SpanFinder(runtime, settings=widest)
        self._config = runtime.config
        self._read = {}
        for name, of_set in trials.items():
            requests = [finder.request(trial.question, trial.context) for trial in of_set]
            with ThreadPoolExecutor(available_cores()) as threads:
                logits = list(threads.map(lambda request: finder.read([request])[0], requests))
            self._read[name] = list(zip(of_set, requests, logits, strict=True))
        self._verdicts: dict[tuple[int, ...], bool] = {}
        self._figures: dict[ChoiceSettings, dict[str, Figures]] = {}

    def figures(self, settings: ChoiceSettings) -> dict[str, Figures]:
        if settings not in self._figures:
            self._figures[settings] = {name: self._measure(name, settings) for name in self._read}
        return self._figures[settings]

    def _measure(self, name: str, settings: ChoiceSettings) -> Figures:
        rows = []
        for trial, request, logits in self._read[name]:
            lowest = -math.inf if request.found.respelt else request.hits[0].score - settings.margin
            hits = [hit for hit in request.hits[: settings.passages] if hit.score >= lowest]
            narrowed = request._replace(found=request.found._replace(hits=hits), settings=settings)
            [best] = best_candidates(narrowed, logits[: len(hits)], self._config, k=1)
            key = (id(trial), best.passage.position, best.start, best.end)
            if key not in self._verdicts:
                self._verdicts[key] = trial.is_right(best)
            rows.append((100 * self._verdicts[key], len(best.text.split()), len(hits)))
        return Figures(*np.mean(rows, axis=0))

    def right(self, settings: ChoiceSettings) -> float:
        figures = self.figures(settings)
        weights = [SET_WEIGHTS[name] for name in figures]
        return float(np.average([one.right for one in figures.values()], weights=weights))

    def worth(self, settings: ChoiceSettings) -> float:
        """The share right, less 10 points for each word by which answers are too long."""
        words = fmean(self.figures(settings)[name].words for name in FOLDER_SETS)
        return self.right(settings) - 10 * max(0.0, words - MOST_MEAN_WORDS)

    def print_row(self, name: str, settings: ChoiceSettings) -> None:
        cells = [f"{one.right:.1f} ({one.words:.1f})" for one in self.figures(settings).values()]
        passages = self.figures(settings)["folders"].passages
        print(f"| {name} | {' | '.join(cells)} | {self.right(settings):.1f} | {passages:.1f} |", flush=True)


def search(bench: Bench, settings: ChoiceSettings) -> ChoiceSettings:
    """Moves one setting at a time to a neighbouring value, until no move gains."""
    while True:
        before = settings
        for name, values in VALUES.items():
            place = min(range(len(values)), key=lambda place: abs(values[place] - getattr(settings, name)))
            for onwards in (values[:place][::-1], values[place + 1 :]):
                for value in onwards:
                    trying = settings._replace(**{name: value})
                    gain = bench.worth(trying) - bench.worth(settings)
                    if gain >= LEAST_GAIN:
                        settings = trying
                    elif gain < 0:
                        break
        if settings == before:
            return settings


def report(bench: Bench, start: ChoiceSettings, fitted: ChoiceSettings) -> None:
    print("| Right, % (words an answer) |", " | ".join(SET_WEIGHTS), "| Weighted | Passages read |")
    bench.print_row("Before", start)
    bench.print_row("Fitted", fitted)
    for rule, change in RULES_OFF.items():
        bench.print_row(f"Without {rule}", fitted._replace(**change))
    for passages in range(4, fitted.passages, 2):
        bench.print_row(f"{passages} passages", fitted._replace(passages=passages))
    for margin in (3.0, 4.0, 5.0):
        bench.print_row(f"A margin of {margin}", fitted._replace(margin=margin))
    print(f"\n{fitted}")


def main() -> None:
    parser = tuning_trials.argument_parser(__doc__)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--passages", type=int, help="how many to read, which time decides; by default as now")
    arguments = parser.parse_args()
    sets = tuning_trials.searched_trials(arguments.data, arguments.root)
    trials = {name: tuning_trials.thinned(of_set, arguments.most) for name, of_set in sets.items()}
    with tuning_trials.remembering(arguments.model, arguments.cache) as runtime:
        start = settings_for(runtime.config)
        start = start._replace(passages=arguments.passages or start.passages, margin=math.inf)
        bench = Bench(runtime, trials, start)
    report(bench, start, search(bench, start))


if __name__ == "__main__":
    main()
