"""Faster forms of the LSTM and of dropout, for torch on a CPU."""

import keras
import numpy as np

from bidaf_keras.backend import is_torch
from bidaf_keras.layers.common import Tensor


def holds(tensor: Tensor) -> bool:
    return is_torch() and tensor.device.type == "cpu"


def fused_lstm(lstm: keras.layers.LSTM, inputs: Tensor) -> Tensor:
    """The same LSTM as one op, where Keras would loop in Python. Torch has the same gates, but two biases."""
    import torch

    kernel, recurrent_kernel, bias = (weight.value.to(inputs.dtype) for weight in lstm.cell.weights)
    weights = [kernel.T.contiguous(), recurrent_kernel.T.contiguous(), bias, torch.zeros_like(bias)]
    state = inputs.new_zeros((1, len(inputs), lstm.units))
    outputs, *_ = torch.lstm(
        inputs,
        (state, state),
        weights,
        has_biases=True,
        num_layers=1,
        dropout=0.0,
        train=torch.is_grad_enabled(),
        bidirectional=False,
        batch_first=True,
    )
    return outputs


def random_bytes(like: Tensor, seed: Tensor) -> Tensor:
    import torch

    words = np.random.SFC64(seed.numpy().view(np.uint32)).random_raw(like.numel() // 8 + 1)
    return torch.from_numpy(words.view(np.uint8)[: like.numel()]).view(like.shape)
