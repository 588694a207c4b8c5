"""A tiny BERT checkpoint in the layout of transformers, and models on it."""

import json
import string

import numpy as np
from safetensors.numpy import save_file

from bidaf_keras import BiDAFConfig, Vocabulary
from tests.helpers import TINY, randomize, toy_vocabulary

WIDTH, INNER, LAYERS, POSITIONS = 8, 12, 2, 48
_LETTERS = string.ascii_lowercase + string.digits + "AZéσ東"
PIECES = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", *"?.,-#"],
    *_LETTERS,
    *(f"##{letter}" for letter in _LETTERS),
    *sorted(word for word in toy_vocabulary().words if len(word) > 1),
]


def write_checkpoint(folder, ranks=True, lower_case=True, **changes):
    generator = np.random.default_rng(0)
    shapes = {
        "bert.embeddings.word_embeddings.weight": (len(PIECES), WIDTH),
        "bert.embeddings.position_embeddings.weight": (POSITIONS, WIDTH),
        "bert.embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    layers = {"bert.embeddings.LayerNorm": (WIDTH,), "bert.pooler.dense": (WIDTH, WIDTH)}
    for name in (f"bert.encoder.layer.{index}" for index in range(LAYERS)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            layers[f"{name}.attention.{part}"] = (WIDTH, WIDTH)
        layers[f"{name}.attention.output.LayerNorm"] = layers[f"{name}.output.LayerNorm"] = (WIDTH,)
        layers[f"{name}.intermediate.dense"], layers[f"{name}.output.dense"] = (INNER, WIDTH), (WIDTH, INNER)
    if ranks:
        layers["classifier"] = (1, WIDTH)
    for name, shape in layers.items():
        shapes[f"{name}.weight"], shapes[f"{name}.bias"] = shape, shape[:1]
    tensors = {
        name: generator.normal(name.endswith("LayerNorm.weight"), 0.35, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    config = {
        "model_type": "bert",
        "vocab_size": len(PIECES),
        "hidden_size": WIDTH,
        "intermediate_size": INNER,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 2,
        "max_position_embeddings": POSITIONS,
        "id2label": {"0": "score"},
    }
    folder.mkdir(exist_ok=True)
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(config | changes))
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": lower_case}))
    (folder / "vocab.txt").write_text("".join(f"{piece}\n" for piece in PIECES), encoding="utf-8")
    return folder


def encoder_model(checkpoint, beside=False, **changes):
    """The encoder keeps the checkpoint's weights. The others are random, and large enough to show a mistake."""
    from bidaf_keras import BiDAF

    config = BiDAFConfig.preset("lean" if beside else "deep", **(TINY | {"encoder": "tiny"} | changes))
    vocabulary = toy_vocabulary().with_encoder(checkpoint) if beside else Vocabulary.from_encoder(checkpoint)
    model = BiDAF(config, vocabulary)
    for layer in model.layers:
        if layer.name != "encoder":
            randomize(layer)
    return model
