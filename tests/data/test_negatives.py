from bidaf_keras import Example, Vocabulary
from bidaf_keras.data.encoding import NO_ANSWER, EncodedExamples
from bidaf_keras.data.negatives import Negatives

ASKED = Example("When was the stone mill built?", "The stone mill was built in 1874.", ("1874",), title="mill")


def negatives(example, others, max_tokens=400):
    """The texts of the example's negatives, best first."""
    data = EncodedExamples([example, *others], Vocabulary([]), max_tokens, no_answer=True)
    found = Negatives(data, max_tokens).for_example(data.examples[0])
    assert all((one.question, one.start, one.end) == (example.question, NO_ANSWER, NO_ANSWER) for one in found)
    return [" ".join(data.lower_case_tokens[row] for row in one.spellings) for one in found]


def passages(*texts, title=""):
    return [Example("Unrelated?", text, (), title=title) for text in texts]


def test_the_four_that_rank_best_are_taken():
    others = passages("Bread rises", "A mill", "Cats sleep", "A stone mill", "A stone mill was built", "Dogs bark")
    found = negatives(ASKED, others)
    assert len(found) == 4 and found[:3] == ["a stone mill was built", "a stone mill", "a mill"]


def test_a_passage_with_any_accepted_answer_is_no_negative():
    asked = Example("Who built the mill?", "Ann Reed built the mill.", ("Ann Reed", "Reed"))
    others = passages("The mill of ANN\nREED", "Mrs Reed's mill", "Reeds hide the mill")
    assert negatives(asked, others) == ["reeds hide the mill"]


def test_a_passage_that_answers_the_same_question_otherwise_is_no_negative():
    twin = Example(ASKED.question, "The stone mill was built in 1901.", ("1901",))
    assert negatives(ASKED, [twin, *passages("A mill")]) == ["a mill"]


def test_the_questions_own_article_comes_first():
    article = passages("One", "Two", "Three", "Four", title="mill")
    assert sorted(negatives(ASKED, article + passages("A stone mill was built"))) == ["four", "one", "three", "two"]


def test_a_long_context_gives_its_windows_that_hold_no_part_of_the_answer():
    asked = Example("Who?", "a b c d e f g h i j k l", ("d e",))
    assert negatives(asked, [], max_tokens=4) == ["i j k l"]


def test_a_lone_context_has_none():
    assert negatives(ASKED, []) == []
