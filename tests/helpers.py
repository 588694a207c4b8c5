"""What many tests share. The texts were written for these tests, and their answers are model-labelled."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
from hypothesis import strategies

from bidaf_keras import BiDAFConfig, Example, Vocabulary, encode_labelled
from bidaf_keras.data.records import to_record
from bidaf_keras.storage.model_data import WordTable
from tests.reference import softmax

ROOT = Path(__file__).parents[1]
PATIENCE = 1800  # seconds; only so that a process that hangs does not stop the whole run
QUESTION = "When was the lighthouse built?"
CONTEXT = "The lighthouse was built in 1874 from local granite. It stands 41 metres tall."

TINY = {"hidden_size": 8, "char_filters": 6, "char_embedding_size": 4, "word_size": 10}
# For tests of training as such. Tracing a step takes far longer than running it, and grows with the layers.
FEW_LAYERS = {"use_chars": False, "highway_layers": 0, "end_lstm": False}
NO_DROPOUT = {"dropout": 0.0, "word_dropout": 0.0}
VARIANTS = {
    "paper": ("paper", {}),
    "plus": ("plus", {}),
    "lean": ("lean", {}),
    "no characters": ("paper", {"use_chars": False}),
    "no words": ("paper", {"use_words": False}),
    "no context to query": ("paper", {"context_to_query": False}),
    "no query to context": ("paper", {"query_to_context": False}),
    "dot product": ("paper", {"similarity": "dot"}),
    "dense fusion": ("paper", {"fusion": "dense"}),
    "tanh highway": ("paper", {"highway_activation": "tanh"}),
    "mean pooling": ("paper", {"char_pooling": "mean"}),
    "character lstm": ("paper", {"char_encoder": "lstm"}),
    "no answer": ("plus", {"no_answer": True}),
}

AWKWARD_CHARACTERS = "aZé9 .\r\n\0\t\u00a0\u0301\u200d\ufeffİßẞΣσǅ東の😀½٣"
valid_text = strategies.text(strategies.sampled_from(AWKWARD_CHARACTERS) | strategies.characters(codec="utf-8"))
any_text = strategies.text(
    strategies.sampled_from(AWKWARD_CHARACTERS + "\ud800#*`[]()<>|_-") | strategies.characters(exclude_categories=())
)

_THINGS = ["barge", "kiln", "mill", "tower", "wagon", "bridge", "well", "barn"]
_COLOURS = ["red", "blue", "green", "grey", "black", "white"]
_PLACES = ["north gate", "old harbour", "river bend", "upper field"]


def toy_examples(count, seed=0, unanswerable=0.0):
    """Two facts of each kind a context, so that the answer depends on the question's subject."""
    generator = random.Random(seed)
    examples = []
    for number in range(count):
        things = generator.sample(_THINGS, 3)
        facts = [(f"What colour is the {one}?", f"The {one} is ", generator.choice(_COLOURS)) for one in things[:2]]
        facts += [(f"Where is the {one}?", f"The {one} stands at ", generator.choice(_PLACES)) for one in things[1:]]
        generator.shuffle(facts)
        facts = facts[: generator.randint(3, 4)]
        context = " ".join(f"{lead}{answer}." for _, lead, answer in facts)
        question, lead, answer = generator.choice(facts)
        labels = ((answer,), (context.index(lead + answer) + len(lead),))
        if generator.random() < unanswerable:
            question, labels = f"Who owns the {things[0]}?", ((), ())
        examples.append(Example(question, context, *labels, id=f"q{number}"))
    return examples


def write_examples(path, examples):
    path.write_text("".join(json.dumps(to_record(example)) + "\n" for example in examples))
    return path


def toy_vocabulary(frozen=True):
    words = Vocabulary.from_examples(toy_examples(200, unanswerable=0.1)).words
    vectors = np.random.default_rng(0).normal(size=(len(words), TINY["word_size"]))
    return Vocabulary(words, WordTable.quantize(vectors) if frozen else None)


def tiny_model(variant="paper", frozen=True, **changes):
    """With random weights large enough that a wrong gate or mask shows in the logits."""
    from bidaf_keras import BiDAF

    preset, settings = VARIANTS[variant]
    model = BiDAF(BiDAFConfig.preset(preset, **(TINY | settings | changes)), toy_vocabulary(frozen))
    randomize(model)
    return model


def randomize(layer, scale=0.35):
    generator = np.random.default_rng(0)
    for weight in layer.trainable_weights:
        weight.assign(generator.normal(0, scale, weight.shape))


def compile_to_stand_still(model):
    """With a metric of each kind, and an optimizer that moves no weight."""
    from bidaf_keras.backend import keras

    def in_top_8():
        return keras.metrics.SparseTopKCategoricalAccuracy(8, name="in_top_8")

    model.compile(keras.optimizers.SGD(0.0), metrics={"start": in_top_8()}, weighted_metrics={"end": in_top_8()})
    return model


def true_figures(model, examples):
    """What such a model must report, worked out in NumPy with no batches."""
    inputs, labels = encode_labelled(examples, model.vocabulary)
    figures = {}
    for name, logits in model(inputs).items():
        probabilities = softmax(np.array(logits, np.float64))
        of_gold = probabilities[range(len(examples)), labels[name]]
        figures[f"{name}_loss"] = -np.log(of_gold).mean()
        figures[f"{name}_in_top_8"] = np.mean((probabilities > of_gold[:, None]).sum(axis=1) < 8)
    return figures | {"loss": figures["start_loss"] + figures["end_loss"]}


def set_flags(**settings):
    return [part for name, value in settings.items() for part in ("--set", f"{name}={value}")]


def python(*arguments, status=0, env=None, **options):
    command = [sys.executable, *map(str, arguments)]
    options = {"cwd": ROOT, "input": "", "timeout": PATIENCE} | options
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options)
    assert result.returncode == status, result.stderr
    return result


def bidaf(*arguments, **options):
    return python("-m", "bidaf_keras", *arguments, **options)


def refusal(*arguments, **options):
    """The one line that a command prints for a user's mistake."""
    result = bidaf(*arguments, status=2, **options)
    assert result.stdout == ""
    [message] = result.stderr.splitlines()
    return message


def peak_megabytes(code):
    """The peak memory of a fresh process. Linux's own counter, because ru_maxrss inherits the parent's."""
    status = python("-c", f"{code}\nprint(open('/proc/self/status').read())").stdout
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
