import pytest

from bidaf_keras import Example, read_examples
from bidaf_keras.data.reading import read_predictions
from bidaf_keras.data.scoring import score_answer, score_answers, score_predictions


@pytest.mark.parametrize(
    ("context", "answers", "prediction", "expected"),
    [
        ("English text", ("the Old Mill",), "old mill.", (1, 1)),
        ("English text", ("a tower", "old red mill"), "red barn", (0, 0.4)),
        ("English text", (), "", (1, 1)),
        ("English text", (), "mill", (0, 0)),
        ("首都是北京市。", ("北京市",), "北京。", (0, 0.8)),
        ("首都は東京です。", ("東京",), "「東京」", (1, 1)),
        ("The capital is written 北京市 in its own script", ("北京市",), "北京", (0, 0)),
    ],
)
def test_one_answer(context, answers, prediction, expected):
    assert score_answer(prediction, Example("?", context, answers)) == pytest.approx(expected)


def test_a_missing_prediction_scores_nothing_and_is_counted():
    scores = score_answers(["mill", None], [Example("?", "mill", ("mill",))] * 2)
    assert scores == {"exact_match": 50, "f1": 50, "total": 2, "missing": 1}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("v1.1-bert-ensemble", {"exact_match": 86.206, "f1": 92.196}),
        ("v1.1-logistic-regression", {"exact_match": 40.142, "f1": 50.982, "missing": 13}),
        (
            "v2.0-sample-prediction",
            {"exact_match": 64.811, "f1": 67.610, "answerable_f1": 64.766, "unanswerable_f1": 70.446},
        ),
    ],
)
def test_published_predictions_get_their_published_scores(shared, name, expected):
    [path] = (shared / "data/predictions").glob(f"{name}*")
    scores = score_predictions(read_predictions(path), read_examples(shared / f"data/squad/dev-{name[:4]}.json.gz"))
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=5e-4)
