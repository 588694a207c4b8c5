"""Reads a BERT model in the layout of Hugging Face's transformers, from the hub or a folder."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.errors import BiDAFError, require_extra
from bidaf_keras.storage.encoder import ENCODER_PREFIX, Encoder, EncoderSettings

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_ACTIVATIONS = {"gelu": "gelu", "gelu_new": "gelu_tanh", "gelu_pytorch_tanh": "gelu_tanh", "relu": "relu"}
_SPECIAL_PIECES = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")


def read_encoder(name: str | PathLike[str]) -> Encoder:
    require_extra("train", "Reading a pretrained encoder", "safetensors")
    try:
        config = _read_json(_needed_file(name, _CONFIG))
        _check_architecture(config, name)
        pieces, casing = _read_tokenizer(name)
        tensors = _read_tensors(_needed_file(name, _WEIGHTS))
        has_one_label = "classifier.weight" in tensors and len(tensors["classifier.weight"]) == 1
        is_cross_encoder = "BertForTokenClassification" not in (config.get("architectures") or ())
        settings = EncoderSettings(
            layers=config["num_hidden_layers"],
            width=config["hidden_size"],
            heads=config["num_attention_heads"],
            inner_width=config["intermediate_size"],
            positions=config["max_position_embeddings"],
            epsilon=config.get("layer_norm_eps", 1e-12),
            activation=_ACTIVATIONS[config.get("hidden_act", "gelu")],  # type: ignore[arg-type]
            ranks=has_one_label and is_cross_encoder and "pooler.dense.weight" in tensors,
            **casing,
        )
        weights = _own_weights(tensors, settings, len(pieces))
    except (KeyError, TypeError, AttributeError) as error:
        raise BiDAFError(f"The encoder {name} is incomplete or damaged ({type(error).__name__}: {error}).") from None
    return Encoder(settings, pieces, weights={ENCODER_PREFIX + key: value for key, value in weights.items()})


def _check_architecture(config: dict[str, Any], name: object) -> None:
    if config.get("model_type") != "bert":
        raise BiDAFError(f"The encoder must have BERT's architecture, but {name} has {config.get('model_type')!r}.")
    supported: dict[str, list[Any]] = {
        "position_embedding_type": ["absolute"],
        "hidden_act": list(_ACTIVATIONS),
        "is_decoder": [False],
    }
    for key, choices in supported.items():
        if config.get(key, choices[0]) not in choices:
            raise BiDAFError(f"The encoder {name} has {key}={config[key]!r}. Only these are supported: {choices}.")


def _read_tokenizer(name: str | PathLike[str]) -> tuple[tuple[str, ...], dict[str, bool]]:
    """The pieces in id order, and how a word is normalised before it is split."""
    normalizer: dict[str, Any] = {}
    if path := _file(name, "tokenizer.json"):
        tokenizer = _read_json(path)
        if tokenizer["model"].get("continuing_subword_prefix") != "##":
            raise BiDAFError(f"The encoder {name} does not use BERT's WordPiece tokeniser, the only one supported.")
        by_id = {number: piece for piece, number in tokenizer["model"]["vocab"].items()}
        # An id is missing where the list had a piece twice.
        pieces = tuple(by_id.get(number, f"[missing{number}]") for number in range(max(by_id) + 1))
        normalizer = tokenizer.get("normalizer") or {}
    else:
        text = _needed_file(name, "vocab.txt").read_text(encoding="utf-8", errors="replace")
        pieces = tuple(text.removesuffix("\n").split("\n"))
    if pieces[0] != "[PAD]" or not set(pieces).issuperset(_SPECIAL_PIECES):
        raise BiDAFError(f"The pieces of the encoder {name} must start with [PAD], and have [UNK], [CLS] and [SEP].")

    path = _file(name, "tokenizer_config.json")
    options = _read_json(path) if path else {}
    lower_case = options.get("do_lower_case", normalizer.get("lowercase", True))
    strip_accents = options.get("strip_accents", normalizer.get("strip_accents"))
    return pieces, {"lower_case": lower_case, "strip_accents": lower_case if strip_accents is None else strip_accents}


def _read_tensors(path: Path) -> dict[str, np.ndarray]:
    """By their names in a bare BertModel. Early checkpoints call a normalisation's weights gamma and beta."""
    import ml_dtypes  # noqa: F401  (it teaches NumPy bfloat16)
    import safetensors.numpy

    try:
        tensors = safetensors.numpy.load_file(path)
    except safetensors.SafetensorError as error:
        raise BiDAFError(f"{path} is damaged ({error}).") from None
    return {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor.astype(np.float32)
        for name, tensor in tensors.items()
    }


def _own_weights(tensors: dict[str, np.ndarray], settings: EncoderSettings, pieces: int) -> dict[str, np.ndarray]:
    """Under the names that `layers/bert.py` gives them."""
    weights = {
        "pieces/table": tensors["embeddings.word_embeddings.weight"][:pieces],
        "positions": tensors["embeddings.position_embeddings.weight"],
        # The question's and the context's. A model that knows one kind of segment uses it for both.
        "segments": tensors["embeddings.token_type_embeddings.weight"].take([0, 1], axis=0, mode="clip"),
    }

    def add_dense(own: str, *theirs: str) -> None:
        weights[f"{own}/kernel"] = np.concatenate([tensors[f"{name}.weight"] for name in theirs]).T.copy()
        weights[f"{own}/bias"] = np.concatenate([tensors[f"{name}.bias"] for name in theirs])

    def add_norm(own: str, theirs: str) -> None:
        weights[f"{own}/gamma"] = tensors[f"{theirs}.LayerNorm.weight"]
        weights[f"{own}/beta"] = tensors[f"{theirs}.LayerNorm.bias"]

    add_norm("norm", "embeddings")
    for index in range(settings.layers):
        own, theirs = f"layer_{index + 1}", f"encoder.layer.{index}"
        add_dense(f"{own}/qkv", *(f"{theirs}.attention.self.{part}" for part in ("query", "key", "value")))
        add_dense(f"{own}/attended", f"{theirs}.attention.output.dense")
        add_norm(f"{own}/attended_norm", f"{theirs}.attention.output")
        add_dense(f"{own}/inner", f"{theirs}.intermediate.dense")
        add_dense(f"{own}/output", f"{theirs}.output.dense")
        add_norm(f"{own}/output_norm", f"{theirs}.output")
    if settings.ranks:
        add_dense("pooler", "pooler.dense")
        add_dense("ranker", "classifier")
    return weights


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BiDAFError(f"{path} is damaged ({error}).") from None


def _needed_file(name: str | PathLike[str], file: str) -> Path:
    path = _file(name, file)
    if path is None:
        raise BiDAFError(f"The encoder {name} has no {file}.")
    return path


def _file(name: str | PathLike[str], file: str) -> Path | None:
    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    if Path(name).exists() or not isinstance(name, str):
        raise BiDAFError(f"The encoder {name} is not a folder.")
    return _download(name, file)


def _download(name: str, file: str) -> Path | None:
    require_extra("train", "Downloading a pretrained encoder", "huggingface_hub")
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        return Path(hf_hub_download(name, file))
    except errors.LocalEntryNotFoundError:
        if file != _CONFIG and try_to_load_from_cache(name, file) is not None:
            return None  # the cache remembers that the model has no such file
        raise BiDAFError(
            f"The encoder {name} is not a folder, and its {file} could not be downloaded from the Hugging Face hub. "
            "Check the name and the network, or download the model elsewhere and give its folder."
        ) from None
    except errors.EntryNotFoundError:
        return None
    except (errors.HFValidationError, errors.HfHubHTTPError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BiDAFError(f"The encoder {name} is neither a folder nor a model that the hub gives ({cause})") from None
