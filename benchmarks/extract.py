"""How long `bidaf extract` takes on one core and on two, for five questions of 200 pages. It needs Linux.

The pages are those of Python's library reference that come first by name.
"""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import folder_sets
from benchmarks.index import run

_PAGES = 200
_QUESTIONS = (
    "What is this module for?",
    "Which version added it?",
    "What is the default value?",
    "Which exception is raised?",
    "What does the function return?",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="as for folders.py")
    folder = parser.parse_args().root / folder_sets.MANUALS["python"].folder
    pages = sorted(folder.glob("library/*.html"))[:_PAGES]
    if len(pages) < _PAGES or len(os.sched_getaffinity(0)) < 2:
        raise SystemExit(f"This needs two cores, and {_PAGES} pages in {folder / 'library'}.")

    command = ["-m", "bidaf_keras", "extract", *map(str, pages), *(f"--question={one}" for one in _QUESTIONS)]
    with tempfile.TemporaryDirectory() as scratch:
        tables = {cores: Path(scratch, f"{cores}.jsonl") for cores in (1, 2)}
        one, two = (run(*command, "--output", table, cores=cores) for cores, table in tables.items())
        is_same = tables[1].read_bytes() == tables[2].read_bytes()
    print(f"One core: {one}. Two: {two}. Ratio: {one.seconds / two.seconds:.2f}")
    print("The tables are equal." if is_same else "The tables differ.")


if __name__ == "__main__":
    main()
