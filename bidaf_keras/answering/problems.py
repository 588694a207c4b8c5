"""Why the reader would refuse an example."""

from bidaf_keras.answering.requests import tokenize_question
from bidaf_keras.data.examples import Example
from bidaf_keras.errors import BiDAFError
from bidaf_keras.text.tokens import is_blank


def problem(example: Example) -> str | None:
    """Why the reader would refuse this example's question or its `context`, if it would."""
    return question_problem(example) or ("The context is blank." if is_blank(example.context) else None)


def question_problem(example: Example) -> str | None:
    try:
        tokenize_question(example.question)
    except BiDAFError as error:
        return str(error)
    return None
