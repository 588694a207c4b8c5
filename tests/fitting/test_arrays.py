"""From texts to inputs, and from logits back to spans."""

import numpy as np
import pytest

from bidaf_keras import BiDAFConfig, BiDAFError, Example, Vocabulary, decode_spans, encode_inputs, encode_labelled
from tests.helpers import toy_examples, toy_vocabulary

WORDS = Vocabulary(["cat"])


def pointing_at(labels, tokens):
    return {name: 30 * np.eye(tokens)[indices] for name, indices in labels.items()}


def test_labels_decode_to_the_answers():
    examples = [*toy_examples(20), Example("Who?", "😀 Zoe\u0308 Müller won.", ("Zoe\u0308 Müller",), (2,))]
    inputs, labels = encode_labelled(examples, toy_vocabulary())
    np.testing.assert_equal(inputs, encode_inputs(examples, toy_vocabulary()))
    spans = decode_spans(examples, pointing_at(labels, inputs["context_words"].shape[1]), BiDAFConfig())
    assert [(span.text, span.start) for span in spans] == [(one.answers[0], one.answer_starts[0]) for one in examples]
    assert [span.probability for span in spans] == pytest.approx([1] * 21)


def test_what_is_left_out_or_cut_is_reported(caplog):
    examples = [Example("?", "a b c cat", ("cat",)), Example("?", "cat", ("dog",))]
    inputs, labels = encode_labelled(examples, WORDS, max_context_tokens=2)
    assert inputs["context_words"].tolist() == [[1, 2]] and labels["start"].tolist() == [1]
    assert "Skipped 1: answer not found" in caplog.text
    # Without labels no example is left out, and the cut does not give the answer away.
    assert encode_inputs(examples, WORDS, max_context_tokens=2)["context_words"].tolist() == [[1, 1], [2, 0]]
    assert "1 of the contexts lose what follows their first 2 tokens" in caplog.text


def test_no_answer_is_an_empty_span():
    examples = [Example("Who?", "cat"), Example("Who?", " "), Example(" ", "cat")]
    logits = {"start": np.full((3, 1), -1.0), "end": np.full((3, 1), -1.0)}
    assert [span.text for span in decode_spans(examples, logits, BiDAFConfig())] == ["cat", "", ""]
    assert decode_spans(examples, logits, BiDAFConfig(no_answer=True))[0][:3] == ("", 0, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: encode_inputs([], WORDS), "no example"),
        (lambda: encode_inputs(toy_examples(1), WORDS, max_context_tokens=0), "at least 1"),
        (lambda: encode_labelled([Example("?", "cat")], WORDS), "Skipped 1: no answer given"),
        (lambda: decode_spans(toy_examples(2), {"start": [[0]], "end": [[0]]}, BiDAFConfig()), "one row for each"),
        (lambda: decode_spans(toy_examples(1), {"start": [[np.nan]], "end": [[0]]}, BiDAFConfig()), "not all finite"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(BiDAFError, match=message):
        call()
