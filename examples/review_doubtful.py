"""Answer a whole data set in batches, and list the five answers that most need a person's check.

python examples/review_doubtful.py examples/questions.csv
"""

import sys

from bidaf_keras import Reader, read_examples

if len(sys.argv) != 2:
    sys.exit(__doc__)

examples = read_examples(sys.argv[1])
answers = Reader.load().answer_many((example.question, example.context) for example in examples)

least_sure_first = sorted(zip(examples, answers, strict=True), key=lambda pair: pair[1].score)
for example, answer in least_sure_first[:5]:
    print(f"{answer.score:.2f}  {example.question}  {answer.answer}")
