"""Exports a model, checks it, and publishes it as the next version in a folder that TF Serving watches.

Beyond `bidaf export`'s parity gate, this runs the checks of check_export.py, which need Linux and a C compiler.
Options that it does not know, such as --int8 and --data, go to `bidaf export`.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from check_export import CheckFailed, check


def release(model: str, output: Path, export_options: list[str]) -> Path:
    base, onnx = output / "saved_model", output / "onnx"
    if onnx.exists() and not _is_only_an_export(onnx):
        raise CheckFailed(f"{onnx} holds files that are not an ONNX export's. Move them away first.")
    output.mkdir(parents=True, exist_ok=True)
    # Inside the output, because a rename is atomic only within one file system.
    with tempfile.TemporaryDirectory(prefix=".release-", dir=output) as name:
        staging = Path(name)
        command = [sys.executable, "-m", "bidaf_keras", "export", *export_options, "--model", model, "--output", name]
        if status := subprocess.run(command).returncode:
            sys.exit(status)
        check(staging / "saved_model/1")

        base.mkdir(exist_ok=True)
        version = base / str(max((int(path.name) for path in base.iterdir() if path.name.isdecimal()), default=0) + 1)
        (staging / "saved_model/1").rename(version)
        if onnx.exists():
            shutil.move(onnx, staging / "previous")
        (staging / "onnx").rename(onnx)
    return version


def _is_only_an_export(folder: Path) -> bool:
    return {path.name for path in folder.iterdir()} <= {"bidaf.json", "model.onnx", "vocabulary.txt", "word_table.bin"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--output", type=Path, required=True)
    arguments, others = parser.parse_known_args()
    try:
        print(f"Released {release(arguments.model, arguments.output, others)}")
    except (CheckFailed, OSError) as error:
        sys.exit(f"Error: {error}")
