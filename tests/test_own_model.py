"""Somebody's own Keras model, made of our layers, with our inputs and outputs."""

import pickle

import keras
import pytest

from bidaf_keras import BiDAFConfig, BiDAFError, Example, Reader, decode_spans, encode_inputs, export_model
from bidaf_keras.layers import AttentionFlow, SpanOutput
from tests.helpers import randomize, toy_examples, toy_vocabulary


def own_model(names=("context_words", "question_words"), outputs=lambda start, end: {"start": start, "end": end}):
    vocabulary = toy_vocabulary()
    inputs = {name: keras.Input((None,), dtype="int32", name=name) for name in names}
    embed = keras.layers.Embedding(len(vocabulary), 6, mask_zero=True)
    attended = AttentionFlow()(*map(embed, inputs.values()))
    model = keras.Model(inputs, outputs(*SpanOutput(end_lstm=False)(attended, attended)))
    model.vocabulary = vocabulary
    randomize(model)
    return model


def test_a_reader_gives_its_best_spans_within_its_own_limit():
    model = own_model()
    model.config = BiDAFConfig(max_answer_tokens=1)
    examples = [Example(one.question, one.context.partition(".")[0]) for one in toy_examples(6)]
    inputs = encode_inputs(examples, model.vocabulary)
    spans = decode_spans(examples, model({name: inputs[name] for name in model.input}), model.config)
    reader = Reader.load(model)
    answers = [reader.answer(one.question, one.context).answer for one in examples]
    assert answers == [span.text for span in spans] and all(answer.isalpha() for answer in answers)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"names": ("context", "question")}, "any of the keys context_words, context_chars"),
        ({"outputs": lambda start, end: [start, end]}, "dictionary that has 'start'"),
        ({"outputs": lambda start, end: {"start": start[:, 1:], "end": end}}, "a logit a context token"),
        ({"outputs": lambda start, end: {"start": keras.ops.pad(start, [(0, 0), (1, 0)]), "end": end}}, "a logit a"),
    ],
)
def test_other_inputs_or_outputs_are_refused(arguments, message):
    with pytest.raises(BiDAFError, match=message):
        Reader.load(own_model(**arguments)).answer("Who won?", "Ann Reed won.")


def test_what_it_cannot_do_is_explained(tmp_path):
    model = own_model()
    with pytest.raises(BiDAFError, match="cannot be pickled"):
        pickle.dumps(Reader.load(model))
    with pytest.raises(BiDAFError, match="Save your own model with Keras"):
        export_model(model, tmp_path / "out")
    del model.vocabulary
    with pytest.raises(BiDAFError, match=r"model\.vocabulary = vocabulary"):
        Reader.load(model)
