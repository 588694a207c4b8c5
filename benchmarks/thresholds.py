"""F1 on a data set with unanswerable questions: never answering, and each model at its best `min_score`."""

import argparse
from pathlib import Path

import numpy as np

from bidaf_keras import Reader, read_examples
from bidaf_keras.data.scoring import score_answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="+")
    arguments = parser.parse_args()

    examples = read_examples(arguments.data)
    declined = np.array([100 * score_answer("", example, squad2=True)[1] for example in examples])
    print(f"Never answering: {declined.mean():.1f} F1 on {len(examples):,} questions")
    for model in arguments.models:
        answers = Reader.load(model).answer_many((example.question, example.context) for example in examples)
        pairs = zip(answers, examples, strict=True)
        answered = np.array([100 * score_answer(one.answer, example, squad2=True)[1] for one, example in pairs])
        scores = np.array([one.score for one in answers])
        best, threshold = max((np.where(scores >= low, answered, declined).mean(), low) for low in np.unique(scores))
        print(f"{model}: {answered.mean():.1f} F1 with no threshold, {best:.1f} at the best ({threshold:.2f})")


if __name__ == "__main__":
    main()
