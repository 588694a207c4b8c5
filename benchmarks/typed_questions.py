"""F1 on questions as people type them."""

import argparse
import dataclasses
from pathlib import Path

import numpy as np

from bidaf_keras import Reader, read_examples
from bidaf_keras.answering.prediction import predict
from bidaf_keras.data.augmentation import keywords_only, with_typo
from bidaf_keras.data.scoring import score_answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--every", type=int, default=5, help="take every n-th question")
    arguments = parser.parse_args()

    random, replace = np.random.default_rng(0), dataclasses.replace
    examples = read_examples(arguments.dev)[:: arguments.every]
    variants = {
        "as written": examples,
        "keywords only": [replace(one, question=keywords_only(one.question)) for one in examples],
        "one typo": [replace(one, question=with_typo(one.question, random)) for one in examples],
        "all lower case": [
            replace(one, question=one.question.lower(), context=one.context.lower()) for one in examples
        ],
    }
    print(f"| F1 on {len(examples):,} questions |", " | ".join(variants), "|")
    for model in arguments.models:
        reader = Reader.load(model)
        scores = [score_answers(predict(reader, variant), variant)["f1"] for variant in variants.values()]
        print(f"| {model} |", " | ".join(f"{score:.1f}" for score in scores), "|", flush=True)


if __name__ == "__main__":
    main()
