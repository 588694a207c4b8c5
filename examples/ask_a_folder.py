"""Index a folder once, then answer each question that is typed or piped in.

echo "How long is the warranty?" | python examples/ask_a_folder.py examples/handbook
"""

import sys

from bidaf_keras import Collection, Reader

if len(sys.argv) < 2:
    sys.exit(__doc__)

reader = Reader.load()
documents = Collection.from_paths(sys.argv[1:])

for question in filter(str.strip, sys.stdin):
    answer = reader.answer(question, documents, min_score=0.3)
    if answer.answer:
        print(f"{answer.answer} (score {answer.score:.2f}, in {answer.source})")
    else:
        print("The documents do not seem to say.")
