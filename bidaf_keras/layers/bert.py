"""BERT (Devlin et al., 2019), as Hugging Face's transformers computes it. Axes: N windows, P pieces."""

import dataclasses
from typing import Any

import keras
from keras import ops

from bidaf_keras.layers import tensorflow_cpu, transformer_ops
from bidaf_keras.layers.common import Shape, Tensor, register
from bidaf_keras.layers.word_embedding import WordEmbedding
from bidaf_keras.storage.encoder import EncoderSettings

_INITIAL_SPREAD = 0.02


class Linear(keras.layers.Layer):
    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, input_shape: Shape) -> None:
        initializer = keras.initializers.RandomNormal(stddev=_INITIAL_SPREAD)
        self.kernel = self.add_weight(name="kernel", shape=(input_shape[-1], self.units), initializer=initializer)
        self.bias = self.add_weight(name="bias", shape=(self.units,), initializer="zeros")

    def call(self, inputs: Tensor) -> Tensor:
        return transformer_ops.linear(inputs, self.kernel, self.bias)


class Norm(keras.layers.Layer):
    def __init__(self, epsilon: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.epsilon = epsilon

    def build(self, input_shape: Shape) -> None:
        self.gamma = self.add_weight(name="gamma", shape=input_shape[-1:], initializer="ones")
        self.beta = self.add_weight(name="beta", shape=input_shape[-1:], initializer="zeros")

    def call(self, inputs: Tensor) -> Tensor:
        return transformer_ops.layer_norm(inputs, self.gamma, self.beta, self.epsilon)


class TransformerLayer(keras.layers.Layer):
    """Self-attention and a feed-forward step, each added to its input and normalised."""

    def __init__(self, settings: EncoderSettings, dropout: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings = settings
        policy = self.dtype_policy
        self.qkv = Linear(3 * settings.width, name="qkv", dtype=policy)
        self.attended = Linear(settings.width, name="attended", dtype=policy)
        self.attended_norm = Norm(settings.epsilon, name="attended_norm", dtype=policy)
        self.inner = Linear(settings.inner_width, name="inner", dtype=policy)
        self.outer = Linear(settings.width, name="output", dtype=policy)
        self.output_norm = Norm(settings.epsilon, name="output_norm", dtype=policy)
        self.drop = tensorflow_cpu.Dropout(dropout, dtype=policy)

    def build(self, states_shape: Shape) -> None:
        for layer in (self.qkv, self.attended, self.attended_norm, self.inner, self.output_norm):
            layer.build(states_shape)
        self.outer.build((None, None, self.settings.inner_width))

    def call(self, states: Tensor, is_real: Tensor, training: bool = False) -> Tensor:
        attended = self.attended(transformer_ops.attend(self.qkv(states), is_real, self.settings.heads))
        states = self.attended_norm(states + self.drop(attended, training=training))
        update = self.outer(transformer_ops.activate(self.inner(states), self.settings.activation))
        return self.output_norm(states + self.drop(update, training=training))


@register
class Bert(keras.layers.Layer):
    """Piece ids and segment ids, each (N, P), to the last layer's states (N, P, width) and a float32 score (N,).

    The score is the ranking head's, or zero if there is none.

    Args:
        settings: The sizes.
        rows: The number of piece ids.
        frozen_layers: How many layers are not trained, from the bottom. The embeddings count as the first, and
            their table is int8 while they are frozen.
        dropout: The rate on the hidden states of the layers that are trained.
    """

    def __init__(
        self, settings: EncoderSettings, rows: int, frozen_layers: int = 0, dropout: float = 0.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.settings = settings
        self.rows = rows
        self.frozen_layers = frozen_layers
        self.dropout = dropout

    def build(self, pieces_shape: Shape) -> None:
        settings, policy = self.settings, self.dtype_policy
        states_shape = (None, None, settings.width)
        tuned = [depth >= self.frozen_layers for depth in range(settings.layers + 1)]

        self.pieces = WordEmbedding(self.rows, settings.width, not tuned[0], zero_ids=0, name="pieces", dtype=policy)
        self.pieces.build(pieces_shape)
        options = {"initializer": keras.initializers.RandomNormal(stddev=_INITIAL_SPREAD), "trainable": tuned[0]}
        self.positions = self.add_weight(name="positions", shape=(settings.positions, settings.width), **options)
        self.segments = self.add_weight(name="segments", shape=(2, settings.width), **options)
        self.norm = Norm(settings.epsilon, name="norm", dtype=policy, trainable=tuned[0])
        self.norm.build(states_shape)
        self.drop = tensorflow_cpu.Dropout(self.dropout if any(tuned[:2]) else 0.0, dtype=policy)

        stack = []
        for depth in range(1, settings.layers + 1):
            dropout = self.dropout if tuned[depth] else 0.0
            stack.append(TransformerLayer(settings, dropout, name=f"layer_{depth}", dtype=policy))
            stack[-1].build(states_shape)
            stack[-1].trainable = tuned[depth]
        self.stack = stack

        if settings.ranks:
            self.pooler = Linear(settings.width, name="pooler", dtype="float32", trainable=tuned[-1])
            self.ranker = Linear(1, name="ranker", dtype="float32", trainable=tuned[-1])
            for layer in (self.pooler, self.ranker):
                layer.build((None, settings.width))

    def call(self, pieces: Tensor, segments: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        states = self.pieces(pieces) + self.positions[: ops.shape(pieces)[1]] + ops.take(self.segments, segments, 0)
        states = self.drop(self.norm(states), training=training)
        # A window of nothing but padding attends to its first position, so that every softmax has a term.
        is_real = ops.logical_or(pieces > 0, ops.equal(ops.arange(ops.shape(pieces)[1], dtype="int32"), 0))
        for layer in self.stack:
            states = layer(states, is_real, training=training)
        if not self.settings.ranks:
            return states, ops.zeros_like(pieces[:, 0], "float32")
        return states, self.ranker(ops.tanh(self.pooler(states[:, 0])))[:, 0]

    def compute_output_spec(self, pieces: Tensor, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor]:
        states = keras.KerasTensor((*pieces.shape, self.settings.width), self.compute_dtype)
        return states, keras.KerasTensor(pieces.shape[:1], "float32")

    def get_config(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("rows", "frozen_layers", "dropout")}
        return super().get_config() | own | {"settings": dataclasses.asdict(self.settings)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Bert":
        own = dict(config)
        return cls(EncoderSettings(**own.pop("settings")), **own)
