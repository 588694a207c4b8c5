from typing import Any

import keras

from bidaf_keras.layers.common import Shape, Tensor, register


@register
class Highway(keras.layers.Layer):
    """y = t * activation(x W + b) + (1 - t) * x, with t = sigmoid(x V + c) (Srivastava et al., 2015).

    Input and output: (..., width). A mask passes through.

    >>> tuple(Highway()(np.zeros((2, 7, 200))).shape)
    (2, 7, 200)

    Args:
        activation: The transform's activation.
        gate_bias: The initial c. Below zero, the layer starts by passing most of its input through.
    """

    def __init__(self, activation: Any = "relu", gate_bias: float = -1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.activation = keras.activations.get(activation)
        self.gate_bias = gate_bias
        self.supports_masking = True

    def build(self, input_shape: Shape) -> None:
        width = input_shape[-1]
        self.transform = keras.layers.Dense(width, self.activation, name="transform", dtype=self.dtype_policy)
        self.gate = keras.layers.Dense(
            width,
            "sigmoid",
            bias_initializer=keras.initializers.Constant(self.gate_bias),
            name="gate",
            dtype=self.dtype_policy,
        )
        self.transform.build(input_shape)
        self.gate.build(input_shape)

    def call(self, inputs: Tensor) -> Tensor:
        return inputs + self.gate(inputs) * (self.transform(inputs) - inputs)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        activation = keras.activations.serialize(self.activation)
        return super().get_config() | {"activation": activation, "gate_bias": self.gate_bias}
