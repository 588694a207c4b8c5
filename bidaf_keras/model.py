"""The Keras model: the network with its vocabulary, its loss, and its ways to be saved."""

import copy
import dataclasses
import inspect
import json
import zipfile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.architecture import build_network
from bidaf_keras.backend import is_jax, keras, outside_strategy
from bidaf_keras.config import FIRST_WORD_ID, BiDAFConfig
from bidaf_keras.errors import BiDAFError
from bidaf_keras.fitting.batches import Batches, InputFeed, LabelledFeed
from bidaf_keras.fitting.callbacks import in_running_order
from bidaf_keras.fitting.encoder_adamw import EncoderAdamW
from bidaf_keras.fitting.loss import SpanLoss
from bidaf_keras.fitting.open_axes import with_open_piece_axis
from bidaf_keras.fitting.replicas import ReplicaSafeModel
from bidaf_keras.graphs import onnx_graph_if_possible
from bidaf_keras.graphs.onnx_file import write_onnx_file
from bidaf_keras.layers import tensorflow_cpu
from bidaf_keras.layers.common import register
from bidaf_keras.network import assign_pretrained, assign_weights, weight_values
from bidaf_keras.storage import layout
from bidaf_keras.storage.encoder import ENCODER_PREFIX, Encoder, encoder_weights
from bidaf_keras.storage.keras_file import KerasFile, is_keras_file
from bidaf_keras.storage.loading import StoredModel
from bidaf_keras.storage.model_data import Calibration, ModelData, changed_record, checked_calibration
from bidaf_keras.storage.saving import check_replaceable, save_model
from bidaf_keras.storage.word_table import WordTable
from bidaf_keras.text.vocabulary import Vocabulary, vocabulary_of

_NOTES = "notes"  # their name among a Keras file's weights


@dataclasses.dataclass
class _Notes:
    """What goes with the weights. Keras would wrap a model's own dictionaries in types of its own."""

    calibration: Calibration | None = None
    training: dict[str, Any] | None = None


@register
class BiDAF(ReplicaSafeModel):
    """BiDAF as a functional model.

    Inputs, all int32 and padded on the right with 0: `context_words` (B, T), `context_chars` (B, T, 16),
    `question_words` (B, J) and `question_chars` (B, J, 16). Outputs: the float32 logits `start` and `end`,
    each (B, T). Labels of those names are inclusive token indices, or -1 for "no answer". A model with an
    encoder has further inputs, which `encode_inputs` and `Batches` make too.

    >>> model = BiDAF(BiDAFConfig.preset("paper", hidden_size=4), Vocabulary(["who", "won"]))
    >>> logits = model(encode_inputs([Example("Who won?", "Ann Reed won.")], model.vocabulary))
    >>> tuple(logits["start"].shape)
    (1, 4)

    Args:
        config: The architecture.
        vocabulary: The words. If it has vectors they are frozen, and otherwise a table is trained.
    """

    def __init__(self, config: BiDAFConfig, vocabulary: Vocabulary, **kwargs: Any) -> None:
        config, vocabulary = _matched(config, vocabulary)
        inputs, outputs = build_network(config, vocabulary)
        super().__init__(inputs=inputs, outputs=outputs, **({"name": "bidaf"} | kwargs))
        assign_pretrained(self, config, vocabulary)
        self.config = config
        self._notes = _Notes()
        self._vocabulary = copy.copy(vocabulary)
        self._vocabulary.table = None  # the layers hold all weights from here on
        if vocabulary.encoder is not None:
            self._vocabulary.encoder = Encoder(vocabulary.encoder.settings, vocabulary.encoder.pieces)

    @property
    def vocabulary(self) -> Vocabulary:
        """The model's words, with their vectors if those are frozen, and its encoder as it is now."""
        vocabulary = copy.copy(self._vocabulary)
        if self._frozen_width is not None:
            vocabulary.table = WordTable(*self.get_layer("embedding").words.get_weights())
        if vocabulary.encoder is not None:
            pieces = self.get_layer("encoder").pieces
            table = WordTable(*pieces.get_weights()) if pieces.frozen else None
            weights = encoder_weights(weight_values(self))
            vocabulary.encoder = dataclasses.replace(vocabulary.encoder, table=table, weights=weights)
        return vocabulary

    @property
    def calibration(self) -> Calibration | None:
        """The weights of an answer's score, or None. Training keeps them as they are; `calibrate` fits them anew."""
        return self._notes.calibration

    @calibration.setter
    def calibration(self, calibration: Calibration | None) -> None:
        plain = None if calibration is None else dict(calibration)
        self._notes.calibration = checked_calibration(plain, "The model")

    @property
    def _frozen_width(self) -> int | None:
        return (
            self.get_layer("embedding").frozen_width if self.config.use_words and not self.config.encoder_only else None
        )

    def compile(self, optimizer: Any = None, loss: Any = None, *args: Any, **kwargs: Any) -> None:
        """As in Keras, with the span loss as the default, and `EncoderAdamW` for a model with an encoder."""
        if optimizer is None:
            optimizer = EncoderAdamW() if self.config.encoder else "rmsprop"
        if loss is None:
            loss = {name: SpanLoss(self.config.no_answer, relevance=self.config.relevance) for name in ("start", "end")}
        # On TensorFlow, XLA would compile anew for every length, and cannot use cuDNN. JAX is very slow without it.
        kwargs.setdefault("jit_compile", "auto" if is_jax() else False)
        super().compile(optimizer, loss, *args, **kwargs)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """Keras restores no optimizer for a model that has its own `compile`."""
        options = keras.saving.deserialize_keras_object(config)
        del options["jit_compile"]  # the file may be from another backend
        self.compile(**options)
        self.optimizer.build(self.trainable_variables)

    def fit(self, x: Any = None, *args: Any, **kwargs: Any) -> Any:
        """As in Keras. `Batches` are checked against this model, and get negatives if it has `relevance`."""
        options = inspect.signature(super().fit).bind(self._feed(x, training=True), *args, **kwargs).arguments
        if isinstance(x, Batches) and not isinstance(options["x"], keras.utils.PyDataset):
            options["shuffle"] = False  # one batch has no order, and Keras would warn
        options["validation_data"] = self._feed(options.get("validation_data"), training=False)
        options["callbacks"] = in_running_order(options.get("callbacks"))
        self._notes.training = changed_record(self._notes.training)
        try:
            return super().fit(**options)
        finally:
            if is_jax() and getattr(self.optimizer, "use_ema", False):
                # Each weight now shares its average's buffer, and the next step would give that away twice.
                self.set_weights(self.get_weights())

    def evaluate(self, x: Any = None, *args: Any, **kwargs: Any) -> Any:
        """As in Keras. `Batches` are checked against this model, and their size changes no figure."""
        return super().evaluate(self._feed(x, training=False), *args, **kwargs)

    def predict(self, x: Any, *args: Any, **kwargs: Any) -> Any:
        """As in Keras. `Batches` give one row for each of their examples, in order, for `decode_spans`."""
        if not isinstance(x, Batches):
            return super().predict(x, *args, **kwargs)
        feed = InputFeed(x, self._vocabulary)
        outputs = super().predict(with_open_piece_axis(feed) if self.config.encoder else feed, *args, **kwargs)
        return keras.tree.map_structure(lambda logits: logits[: feed.rows], outputs)

    def _feed(self, data: Any, training: bool) -> Any:
        if not isinstance(data, Batches):
            return data
        feed = LabelledFeed(data, self.config, self._vocabulary, training)
        return with_open_piece_axis(feed) if self.config.encoder and len(feed) == 1 else feed

    def export(
        self,
        filepath: str | PathLike[str],
        format: str = "tf_saved_model",
        verbose: bool | None = None,
        input_signature: Any = None,
        **kwargs: Any,
    ) -> None:
        """As in Keras: a graph from token ids to logits. "onnx" gives one file with native LSTM nodes.

        For exports that a `Reader` or TF Serving answers from, use `export_model`.
        """
        if format != "onnx":
            with tensorflow_cpu.forced():  # with a GPU in sight, the layers would trace ops that need one
                super().export(filepath, format, verbose, input_signature, **kwargs)
            return
        if given := [name for name, value in {"input_signature": input_signature, **kwargs}.items() if value]:
            raise BiDAFError(f"The ONNX graph has its own opset and takes any length, so leave out {given[0]}.")
        write_onnx_file(model_data(self), Path(filepath))

    def save_folder(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write a model folder, which `Reader.load`, `BiDAF.load` and every command accept.

        Args:
            path: A new or empty folder.
            overwrite: Replace a model that is there.
        """
        check_replaceable(Path(path), overwrite)  # now, because the graph takes a while
        data = model_data(self)
        save_model(data, Path(path), overwrite, {layout.ONNX_GRAPH: onnx_graph_if_possible(data)})

    @classmethod
    def load(cls, path: str | PathLike[str] = "bundled", **changes: Any) -> "BiDAF":
        """Load a model, not yet compiled.

        Args:
            path: "bundled", a model folder or a .keras file. "deep" gives the network with an encoder, without the
                default model that a `Reader` adds to it.
            changes: They may set dropout, word_dropout, max_answer_tokens, no_answer, relevance, headings, and how
                an encoder is trained. `encoder` adds one, from a hub name or a folder. They may also take parts
                away, with end_lstm, self_attention and highway_layers. After a change to a part, to no_answer,
                relevance or headings, the model needs training again and has no calibration.
        """
        data = read_keras_file(path) if is_keras_file(path) else StoredModel.open(path).data()
        if isinstance(changes.get("encoder"), PathLike):
            changes["encoder"] = str(changes["encoder"])
        adjusted = data.adjusted(changes)
        model = cls(adjusted.config, vocabulary_of(data))
        # The encoder has its weights by now. Parts that the stored model lacks start at zero, and change nothing.
        gained = [ENCODER_PREFIX]
        if model.config.no_answer and not data.config.no_answer:
            gained += ["span_output/start_null/", "span_output/end_null/"]
        if model.config.encoder and not data.config.encoder:
            gained += ["piece_projection/", "ranking/"]
        initial = {name: value for name, value in weight_values(model).items() if name.startswith(tuple(gained))}
        assign_weights(model, data.weights | initial)
        model._notes = _Notes(adjusted.calibration, adjusted.training)
        return model

    def save_own_variables(self, store: Any) -> None:
        """The calibration is stored with the weights, so `save_weights` keeps it too."""
        store[_NOTES] = np.frombuffer(json.dumps(dataclasses.asdict(self._notes)).encode(), np.uint8)

    def load_own_variables(self, store: Any) -> None:
        names = store.keys()  # format 1 has no notes
        notes = json.loads(np.asarray(store[_NOTES]).tobytes()) if _NOTES in names else {}
        self._notes = _Notes(checked_calibration(notes.get("calibration"), "This Keras file"), notes.get("training"))

    def get_config(self) -> dict[str, Any]:
        return {
            "format_version": layout.FORMAT_VERSION,
            "name": self.name,
            "config": dataclasses.asdict(self.config),
            "words": "\n".join(self._vocabulary.words),
            "frozen_width": self._frozen_width,
            "encoder": self._vocabulary.encoder and self._vocabulary.encoder.description(),
        }

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "BiDAF":
        layout.check_version(config["format_version"], "This Keras file")
        words = config["words"].split("\n") if config["words"] else []
        table = None
        if config["frozen_width"] is not None:  # Keras fills in its values with the other weights
            rows = len(words) + FIRST_WORD_ID
            table = WordTable(np.zeros((rows, config["frozen_width"]), np.int8), np.zeros(rows, np.float32))
        settings = BiDAFConfig(**config["config"])
        encoder = Encoder.described(config["encoder"]) if settings.encoder else None
        return cls(settings, Vocabulary(words, table, encoder), name=config["name"])


def _matched(config: BiDAFConfig, vocabulary: Vocabulary) -> tuple[BiDAFConfig, Vocabulary]:
    """The settings and the vocabulary, each completed from the other."""
    if vocabulary.table is not None:
        config = dataclasses.replace(config, word_size=vocabulary.table.values.shape[1])
    if config.encoder_only and (vocabulary.words or vocabulary.table is not None):
        raise BiDAFError("A model with encoder_only has no words. Make its vocabulary with Vocabulary.from_encoder.")
    if config.encoder and vocabulary.encoder is None:
        vocabulary = vocabulary.with_encoder(config.encoder)
    if vocabulary.encoder is None:
        return config, vocabulary
    if not config.encoder:
        raise BiDAFError("The vocabulary has an encoder, so the setting `encoder` must name it.")
    if vocabulary.has_only_pieces and not config.encoder_only:
        raise BiDAFError("The vocabulary has an encoder and no words, so the model needs encoder_only=True.")
    layers = vocabulary.encoder.settings.layers
    if config.tune_encoder and config.tune_encoder_from > layers:
        raise BiDAFError(f"tune_encoder_from is {config.tune_encoder_from}, but the encoder has {layers} layers.")
    return config, vocabulary


def model_data(model: BiDAF) -> ModelData:
    """A copy of the model as it is now, in float32 whatever precision it is trained in."""
    vocabulary = model.vocabulary
    notes = copy.deepcopy(model._notes)  # noqa: SLF001  (this module's own class)
    weights = weight_values(model)
    encoder = vocabulary.encoder and dataclasses.replace(vocabulary.encoder, weights={})
    return ModelData(
        model.config, vocabulary.words, vocabulary.table, weights, notes.calibration, notes.training, encoder
    )


@outside_strategy
def read_keras_file(path: str | PathLike[str]) -> ModelData:
    """Unlike `keras.saving.load_model`, this makes no object that the file names, such as its loss."""
    file = KerasFile.open(path)
    try:
        model = BiDAF.from_config(file.keras_config)
        model.load_weights(file.path)
    except (zipfile.BadZipFile, OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        cause = str(error).partition("\n")[0]
        raise BiDAFError(f"{path} is damaged ({type(error).__name__}: {cause}).") from None
    return model_data(model)
