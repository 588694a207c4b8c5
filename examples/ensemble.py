"""Let several models answer as one, and fit that ensemble's score on your own labelled questions.

python examples/ensemble.py "How long is the warranty?" examples/handbook --model bundled --model my-model
"""

import argparse

from bidaf_keras import Collection, Reader, read_examples

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("question")
parser.add_argument("folder")
parser.add_argument("--model", action="append", required=True)
parser.add_argument("--labelled", help="a data set of at least 50 questions that no member was trained on")
arguments = parser.parse_args()

ensemble = Reader.load(arguments.model)
if arguments.labelled:
    ensemble = ensemble.calibrated(read_examples(arguments.labelled))

documents = Collection.from_paths(arguments.folder)
readers = [*((name, Reader.load(name)) for name in arguments.model), ("together", ensemble)]
for name, reader in readers:
    answer = reader.answer(arguments.question, documents)
    print(f"{name}: {answer.answer} (score {answer.score:.2f})")
