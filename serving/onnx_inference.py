"""Answers JSON Lines with ONNX Runtime: one line out for each line in, in order.

In:  {"question": ..., "context": ..., "id": optional}
Out: {"line": ..., "id": ..., "answer": ..., "score": ..., "start": ..., "end": ...}, or "error" for a bad line.
Exits with status 1 if any line was bad, and 2 if it could not start or read on.
An installed package has the same as `bidaf stream`.
"""

import argparse
import sys

from bidaf_keras import BiDAFError
from bidaf_keras.cli.process import user_errors
from bidaf_keras.cli.streaming import BATCH_SIZE, answer_stream


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", metavar="input", nargs="?", default="-", help="a file; by default standard input")
    parser.add_argument("--model", default="bundled", help="an ONNX export or a model folder")
    parser.add_argument("--provider", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--batch-size", type=int, default=BATCH_SIZE, help="the most lines answered at once")
    parser.add_argument("--threads", type=int, help="by default, one for each core")
    parser.add_argument("--min-score", type=float, default=0.0, help="give no answer below this score")
    parser.add_argument("--encoding", help="such as cp1250; by default it is detected")
    arguments, unknown = parser.parse_known_args()
    if unknown:
        raise BiDAFError(f"Unexpected arguments: {' '.join(unknown)}")
    if arguments.batch_size < 1 or not 0 <= arguments.min_score <= 1:
        parser.error("--batch-size must be at least 1, and --min-score between 0 and 1.")
    return arguments


def main() -> None:
    with user_errors():
        sys.exit(answer_stream(**vars(parse_arguments())))


if __name__ == "__main__":
    main()
