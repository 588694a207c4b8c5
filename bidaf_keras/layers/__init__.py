"""BiDAF's layers, each usable alone in any Keras model.

Axes in the docstrings: B batch, T context tokens, J question tokens. A mask is True at real tokens, and
padding must be on the right. Masks come from Keras (`Embedding(mask_zero=True)`) or are passed by name.
"""

import bidaf_keras.backend  # noqa: F401
from bidaf_keras.layers.attention_flow import AttentionFlow
from bidaf_keras.layers.bilstm import BiLSTM
from bidaf_keras.layers.char_cnn import CharCNN
from bidaf_keras.layers.char_lstm import CharLSTM
from bidaf_keras.layers.highway import Highway
from bidaf_keras.layers.self_attention import SelfAttention
from bidaf_keras.layers.span_output import SpanOutput

__all__ = ["AttentionFlow", "BiLSTM", "CharCNN", "CharLSTM", "Highway", "SelfAttention", "SpanOutput"]
