"""The steps of a transformer. On torch each is one fused kernel, where Keras's own would copy or use float32."""

import math

from keras import ops

from bidaf_keras.backend import is_torch
from bidaf_keras.layers import torch_cpu
from bidaf_keras.layers.common import Tensor, mask_logits

if is_torch():
    import torch
    from torch.nn import functional
    from torch.nn.attention import SDPBackend, sdpa_kernel

    # Not cuDNN's, which is planned anew for every shape of batch.
    _ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def linear(inputs: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    if is_torch():
        return functional.linear(inputs, kernel.value.T, bias.value)
    return ops.matmul(inputs, kernel) + bias


def layer_norm(inputs: Tensor, gamma: Tensor, beta: Tensor, epsilon: float) -> Tensor:
    if is_torch():
        return functional.layer_norm(inputs, inputs.shape[-1:], gamma.value, beta.value, epsilon)
    exact = ops.cast(inputs, "float32")
    centred = exact - ops.mean(exact, axis=-1, keepdims=True)
    normalized = centred * ops.rsqrt(ops.mean(centred * centred, axis=-1, keepdims=True) + epsilon)
    return ops.cast(normalized, inputs.dtype) * gamma + beta


def activate(inputs: Tensor, activation: str) -> Tensor:
    if activation == "relu":
        return ops.relu(inputs)
    if is_torch() or activation == "gelu_tanh":
        return ops.gelu(inputs, approximate=activation == "gelu_tanh")
    # TensorFlow's own uses Erfc, which ONNX lacks.
    return 0.5 * inputs * (1 + ops.erf(inputs * math.sqrt(0.5)))


def attend(qkv: Tensor, mask: Tensor, heads: int) -> Tensor:
    """From each position's query, key and value side by side, (N, P, 3 * width), to (N, P, width)."""
    rows, length, width = ops.shape(qkv)[0], ops.shape(qkv)[1], qkv.shape[-1] // 3
    by_head = ops.reshape(qkv, (rows, length, 3, heads, width // heads))
    parts = by_head.unbind(2) if is_torch() else ops.unstack(by_head, 3, axis=2)
    query, key, value = (ops.transpose(part, (0, 2, 1, 3)) for part in parts)  # (N, heads, P, size)
    visible = ops.reshape(mask, (rows, 1, 1, length))
    if is_torch():
        penalty = mask_logits(ops.zeros_like(visible, qkv.dtype), visible)
        # On a CPU the fused kernel takes half the time in float32, but its gradient is far slower in bfloat16.
        if torch_cpu.holds(qkv) and qkv.dtype == torch.bfloat16:
            attended = (query * (width // heads) ** -0.5 @ key.mT + penalty).softmax(-1) @ value
        else:
            with sdpa_kernel(_ATTENTION_KERNELS):
                attended = functional.scaled_dot_product_attention(query, key, value, penalty)
    else:
        scores = ops.matmul(query * (width // heads) ** -0.5, ops.transpose(key, (0, 1, 3, 2)))
        attended = ops.matmul(ops.softmax(mask_logits(scores, visible)), value)
    return ops.reshape(ops.transpose(attended, (0, 2, 1, 3)), (rows, length, width))
