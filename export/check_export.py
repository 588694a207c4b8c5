"""Checks that TF Serving can run a SavedModel: its ops are the pinned server's, and it answers from C."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

HERE = Path(__file__).parent
QUESTION, CONTEXT = "When was the lighthouse built?", "The lighthouse was built in 1874."


class CheckFailed(Exception):
    def __init__(self, message: str) -> None:
        # It quotes file names and other programs, and a terminal would obey their control characters.
        super().__init__("".join(one if one.isprintable() or one == "\n" else ascii(one)[1:-1] for one in message))


def unknown_ops(version: Path) -> list[str]:
    """The ops and attributes in the export that the pinned server does not have, and ops that need a GPU."""
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    known = json.loads((HERE / "server_ops.json").read_bytes())["ops"]
    [meta_graph] = SavedModel.FromString((version / "saved_model.pb").read_bytes()).meta_graphs
    functions = {function.signature.name: function.node_def for function in meta_graph.graph_def.library.function}
    problems = set()
    for node in chain(meta_graph.graph_def.node, *functions.values()):
        if node.op in known and "GPU" not in node.device:
            names = [name for name in node.attr if not name.startswith("_")]
            problems |= {f"{node.op}.{name}" for name in names if name not in known[node.op].split()}
        elif node.op not in functions:
            problems.add(f"{node.op} {node.device}".strip())
    return sorted(problems)


def answer_from_c(version: Path, site_packages: Path | None = None) -> str:
    """Compile the loader against the libraries in TensorFlow's wheel, and run it with no Python."""
    packages = site_packages or Path(str(getattr(find_spec("tensorflow"), "origin", ""))).parents[1]
    tensorflow, text_ops = packages / "tensorflow", packages / "tensorflow_text/python/ops"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "load_saved_model"
        libraries = [tensorflow / "libtensorflow_cc.so.2", tensorflow / "libtensorflow_framework.so.2"]
        compiler = [os.environ.get("CC", "cc"), HERE / "load_saved_model.c", f"-I{tensorflow / 'include'}"]
        if shutil.which("ld.gold"):  # five times faster with libraries of this size
            compiler.append("-fuse-ld=gold")
        _run("Compiling the C loader", [*compiler, *libraries, f"-Wl,-rpath,{tensorflow}", "-o", program])
        ops = [text_ops / f"_{name}.so" for name in ("regex_split_ops", "normalize_ops", "fast_wordpiece_tokenizer")]
        output = _run("The C loader", [program, version, QUESTION, CONTEXT, *ops])
    status, _, answer = output.removesuffix("\n").partition("\n")
    expected = expected_answer(version)
    if (status, answer) != ("ok", expected):
        raise CheckFailed(f"The C loader got the status {status!r} and the answer {answer!r}, not {expected!r}.")
    return answer


def expected_answer(version: Path) -> str:
    """What the export answers when Python loads it. Only a model with `no_answer` may decline."""
    import tensorflow as tf
    import tensorflow_text  # noqa: F401  (registers the ops that the graph uses)

    model = tf.saved_model.load(str(version))
    inputs = {"question": tf.constant([QUESTION]), "context": tf.constant([CONTEXT])}
    answer = model.signatures["serving_default"](**inputs)["answer"].numpy()[0].decode()
    settings = json.loads(model.signatures["logits"](**inputs)["settings"].numpy()[0])
    if answer not in CONTEXT or not (answer or settings["config"]["no_answer"]):
        raise CheckFailed(f"The export answers {answer!r}, which is no span of the text.")
    return answer


def _run(step: str, command: list) -> str:
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise CheckFailed(f"{step} failed: {error}") from None
    if result.returncode:
        raise CheckFailed(f"{step} failed:\n{result.stderr[-2000:]}")
    return result.stdout


def check(version: Path, site_packages: Path | None = None) -> None:
    if not (version / "saved_model.pb").is_file():
        raise CheckFailed(f"{version} has no saved_model.pb. Name a version's folder, such as saved_model/1.")
    answer = answer_from_c(version, site_packages)
    if problems := unknown_ops(version):
        raise CheckFailed(f"The pinned TF Serving cannot run these on a CPU: {', '.join(problems)}")
    print(f"The server has every op, and the C loader answered {answer!r}.", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", type=Path, help="such as exports/saved_model/1")
    parser.add_argument("--site-packages", type=Path, help="load with the TensorFlow that is installed there")
    arguments = parser.parse_args()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    try:
        check(arguments.version, arguments.site_packages)
    except CheckFailed as error:
        sys.exit(f"Error: {error}")
