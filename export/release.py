"""Exports a model, checks it, and publishes it as the next version in a folder that TF Serving watches.

Beyond `bidaf export`'s parity gate, this runs the checks of check_export.py, which need Linux and a C compiler.
It takes the options of `bidaf export`.
"""

import argparse
import dataclasses
import json
import os
import sys
from pathlib import Path

from check_export import CheckFailed, check

import bidaf_keras


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--int8", action="store_true")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--min-int8-agreement", type=float, default=argparse.SUPPRESS)
    parser.add_argument("--json", action="store_true")
    options = vars(parser.parse_args())
    data, as_json = options.pop("data"), options.pop("json")

    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        examples = bidaf_keras.read_examples(data) if data else []
        comparisons = bidaf_keras.export_model(**options, examples=examples, check=check)
    except (CheckFailed, bidaf_keras.BiDAFError, OSError) as error:
        # A terminal would obey control characters from a file or its name.
        visible = (one if one.isprintable() or one == "\n" else ascii(one)[1:-1] for one in str(error))
        print(f"Error: {''.join(visible)}", file=sys.stderr)
        is_users_mistake = type(error) is bidaf_keras.BiDAFError
        sys.exit(2 if is_users_mistake else 1)
    if as_json:
        print(json.dumps({"passed": True, "comparisons": list(map(dataclasses.asdict, comparisons))}, indent=2))
    versions = (options["output"] / "saved_model").iterdir()
    newest = max((folder for folder in versions if folder.name.isdecimal()), key=lambda folder: int(folder.name))
    print(f"Released {newest}")


if __name__ == "__main__":
    main()
