"""How often questions on whole manuals are answered rightly, and how fast. Prints Markdown tables.

benchmarks/folder_sets.py says where the manuals come from, and when an answer is right. "Right" and "words" count the
questions that a manual answers. The last columns count all questions, so a sure answer to one that the manual does not
answer is a wrong one.
"""

import argparse
import logging
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.folder_peer import FolderPeer
from benchmarks.folder_sets import MANUALS, PARTS, Question, questions
from benchmarks.speed import processor
from bidaf_keras import Answer, Collection, Reader

Ask = Callable[[str, Collection], Answer]

SURE_FROM = 0.5
_PEER = "the peer"
_TURN = 10


class Outcome(NamedTuple):
    question: Question
    answer: Answer
    is_right: bool
    milliseconds: float


def ask_manual(askers: dict[str, Ask], folder: Path, asked: Sequence[Question]) -> dict[str, list[Outcome]]:
    """They take turns, so that a busy spell slows them all."""
    collection = Collection.from_paths(folder)
    outcomes: dict[str, list[Outcome]] = {name: [] for name in askers}
    for ask in askers.values():
        ask("What is this manual about?", collection)  # the first question builds the index and warms the caches
    for first in range(0, len(asked), _TURN):
        for name, ask in askers.items():
            for question in asked[first : first + _TURN]:
                started = time.perf_counter()
                answer = ask(question.question, collection)
                milliseconds = 1000 * (time.perf_counter() - started)
                outcomes[name].append(
                    Outcome(question, answer, is_right(question, answer, collection, folder), milliseconds)
                )
    return outcomes


def is_right(question: Question, answer: Answer, collection: Collection, folder: Path) -> bool:
    if answer.document is None:
        return False
    file = Path(str(answer.source)).relative_to(folder).as_posix()
    return question.is_answered_by(file, collection.documents[answer.document].text, answer.start, answer.end)


def accuracy_cells(outcomes: Sequence[Outcome]) -> list[str]:
    answerable = [one for one in outcomes if one.question.answers]
    sure = [one for one in outcomes if one.answer.score >= SURE_FROM]
    return [
        _share(sum(one.is_right for one in answerable), len(answerable)),
        f"{np.mean([len(one.answer.answer.split()) for one in answerable]):.1f}",
        _share(len(sure), len(outcomes)),
        _share(sum(one.is_right for one in sure), len(sure)),
        _share(sum(not one.question.answers for one in sure), len(outcomes) - len(answerable)),
    ]


def _share(count: int, total: int) -> str:
    return f"{count} of {total}, {count / total:.1%}" if total else "none"


def print_accuracy(by_manual: dict[str, dict[str, list[Outcome]]], totals: dict[str, list[Outcome]]) -> None:
    print(
        f"| Model | Manual | Right | Words | Score {SURE_FROM} or more | Of those, right | Unanswerable, but as sure |"
    )
    for name, total in totals.items():
        for manual, outcomes in by_manual.items():
            print(f"| {name} | {manual} |", " | ".join(accuracy_cells(outcomes[name])), "|")
        print(f"| {name} | all |", " | ".join(accuracy_cells(total)), "|")


def print_speed(totals: dict[str, list[Outcome]]) -> None:
    times = {name: np.array([one.milliseconds for one in outcomes]) for name, outcomes in totals.items()}
    print(f"\n{processor()}; one core\n")
    print("| Model | Median ms | Mean ms | Times faster than the peer, by median | By mean |")
    for name, own in times.items():
        peer = times.get(_PEER)
        ratios = " | " if peer is None else f"{np.median(peer) / np.median(own):.1f} | {peer.mean() / own.mean():.1f}"
        print(f"| {name} | {np.median(own):.1f} | {own.mean():.1f} | {ratios} |")


def print_wrong_answers(totals: dict[str, list[Outcome]]) -> None:
    for name, outcomes in totals.items():
        for question, answer, right, _ in outcomes:
            if not right:
                found = f"{' '.join(answer.answer.split())!r} at {answer.score:.2f} in {Path(str(answer.source)).name}"
                print(f"{name}: {question.question} {question.answers}: {found}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder with the unpacked packages")
    parser.add_argument("--model", action="append", help="may be repeated; commas join the members of an ensemble")
    parser.add_argument("--peer", type=Path, metavar="FOLDER", help="measure the peer too, and keep its graphs here")
    parser.add_argument("--part", choices=PARTS, action="append", help="may be repeated; by default held_out")
    parser.add_argument("--manual", choices=list(MANUALS), action="append", help="only this one; may be repeated")
    parser.add_argument("--questions", type=int, help="only so many of each manual's")
    parser.add_argument("--speed", action="store_true", help="keep to one core, and print the times too; needs Linux")
    parser.add_argument("--show", action="store_true", help="list the wrong answers; for the tuning part only")
    arguments = parser.parse_args()
    if arguments.show and arguments.part != ["tuning"]:
        parser.error("--show needs --part tuning, since the other parts must not guide any change")
    logging.getLogger("bidaf_keras").setLevel(logging.ERROR)  # every picture is a skipped file
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    if arguments.speed:
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    askers: dict[str, Ask] = {}
    for name in arguments.model or ["bundled"]:
        askers[name] = Reader.load(name.split(",") if "," in name else name, threads=1, provider="cpu").answer
    if arguments.peer:
        askers[_PEER] = FolderPeer(arguments.peer).answer
    by_manual = {}
    for manual in arguments.manual or MANUALS:
        asked = [question for part in arguments.part or ["held_out"] for question in questions(manual, part)]
        if asked:
            folder = arguments.root / MANUALS[manual].folder
            by_manual[manual] = ask_manual(askers, folder, asked[: arguments.questions])
    if not by_manual:
        parser.error("those manuals have no questions in that part")
    totals = {name: [one for outcomes in by_manual.values() for one in outcomes[name]] for name in askers}
    if arguments.show:
        print_wrong_answers(totals)
    print_accuracy(by_manual, totals)
    if arguments.speed:
        print_speed(totals)


if __name__ == "__main__":
    main()
