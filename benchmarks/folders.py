"""F1 on the sets of whole documents, each question asked of its own document, and aws's also of all its pages."""

import argparse
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import question_sets
from bidaf_keras import Document, Reader
from bidaf_keras.answering.calibration import RIGHT_FROM_F1
from bidaf_keras.answering.reader import finder_of
from bidaf_keras.data.scoring import score_answer


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="as for question_sets.py")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--every", type=int, default=1, help="ask every n-th question of SQuAD")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments(__doc__)
    reader, document = Reader.load(arguments.model), cache(Document)
    part = 0 if arguments.tuning else 1

    sets = {name: question_sets.whole_documents(arguments.data, name) for name in question_sets.DOCUMENT_SETS}
    squad = question_sets.squad(arguments.data)[part]
    examples = {name: parts[part] for name, parts in sets.items()}
    examples["aws, as one folder"] = examples["aws"]
    examples["SQuAD, articles"] = question_sets.on_whole_articles(squad)[:: arguments.every]
    examples["SQuAD, paragraphs"] = squad[:: arguments.every]
    folder = list(dict.fromkeys(document(example.context) for half in sets["aws"] for example in half))

    print(f"| Set | Questions | EM | F1 | With an F1 of {RIGHT_FROM_F1} | Passages read | Tokens read |")
    for name, asked in examples.items():
        pairs = [(one.question, folder if name.endswith("folder") else document(one.context)) for one in asked]
        answers = reader.answer_many(pairs)
        scores = np.array([score_answer(one.answer, example) for one, example in zip(answers, asked, strict=True)])
        lengths = [[len(one.bounds) for one in finder_of(reader).request(*pair).passages] for pair in pairs]
        cells = [*(100 * scores.mean(axis=0)), 100 * np.mean(scores[:, 1] >= RIGHT_FROM_F1)]
        read = f"{np.mean(list(map(len, lengths))):.2f} | {np.mean(list(map(sum, lengths))):.0f}"
        print(f"| {name} | {len(asked):,} |", " | ".join(f"{cell:.1f}" for cell in cells), f"| {read} |", flush=True)


if __name__ == "__main__":
    main()
