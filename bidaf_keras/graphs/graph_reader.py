"""The served graph: raw text in, answers or logits out. docs/deployment.md gives its signatures."""

import dataclasses
import json

import tensorflow as tf

from bidaf_keras.architecture import input_signature
from bidaf_keras.config import BYTES_PER_TOKEN
from bidaf_keras.graphs.graph_numbers import characters, with_whole_numbers
from bidaf_keras.graphs.graph_pieces import GraphPieces
from bidaf_keras.graphs.graph_text import Tokens, tokenize, word_lookup
from bidaf_keras.graphs.traced_network import TracedNetwork
from bidaf_keras.layers.bilstm import BiLSTM, run_both_directions
from bidaf_keras.layers.common import Tensor
from bidaf_keras.storage import layout
from bidaf_keras.storage.model_data import ModelData
from bidaf_keras.text.limits import MAX_BATCH_CELLS, MAX_QUESTION_TOKENS, MAX_SERVED_CONTEXT_TOKENS
from bidaf_keras.text.vocabulary import vocabulary_of

_PADDING_LOGIT = -1e9
_MAX_GROUP_ROWS = 32
_TEXTS = [tf.TensorSpec((None,), tf.string, name) for name in ("question", "context")]


class _ServedNetwork(TracedNetwork):
    def bilstm(self, layer: BiLSTM, sequence: Tensor, mask: Tensor) -> Tensor:
        # Always the fused CPU op: with a GPU in sight, the layer would trace one that needs it.
        return run_both_directions(layer, sequence, mask, fused=True)


class GraphReader(tf.Module):
    def __init__(self, data: ModelData) -> None:
        super().__init__()
        config, vocabulary = data.config, vocabulary_of(data)
        traced = _ServedNetwork(data)
        # As attributes, so that the SavedModel tracks them.
        self.lookup = word_lookup(vocabulary)
        self.tables = {name: tf.Variable(array, trainable=False) for name, array in traced.tables().items()}
        self.pieces = GraphPieces(vocabulary.splitter) if vocabulary.splitter else None
        self._reads_chars = not vocabulary.has_only_pieces
        self._max_answer_tokens, self._no_answer = config.max_answer_tokens, config.no_answer
        self._settings = json.dumps(
            {
                "format_version": layout.FORMAT_VERSION,
                "config": dataclasses.asdict(config),
                "calibration": data.calibration,
            }
        )

        def network(inputs: dict[str, Tensor]) -> Tensor:
            outputs = traced.trace(inputs, {name: table.read_value_no_copy() for name, table in self.tables.items()})
            return tf.stack([outputs["start"], outputs["end"]], axis=2)  # (B, T, 2)

        self._network = tf.function(network, input_signature=[input_signature(vocabulary)], autograph=False)

    def signatures(self) -> dict[str, tf.types.experimental.ConcreteFunction]:
        methods = {"serving_default": self._answers, "logits": self._logits}
        return {
            name: tf.function(method, autograph=False).get_concrete_function(*_TEXTS)
            for name, method in methods.items()
        }

    def _logits(self, question: Tensor, context: Tensor) -> dict[str, Tensor]:
        outputs = self._read(question, context)
        return {
            "status": outputs["status"],
            "length": outputs["length"],
            "start_logits": outputs["logits"][:, :, 0],
            "end_logits": outputs["logits"][:, :, 1],
            "token_starts": outputs["offsets"][:, :, 0],
            "token_ends": outputs["offsets"][:, :, 1],
            "settings": tf.fill(tf.shape(question), self._settings),
        }

    def _answers(self, question: Tensor, context: Tensor) -> dict[str, Tensor]:
        outputs = self._read(question, context)
        logits, is_ok = outputs["logits"], outputs["length"] > 0
        first, last, logit = best_span(logits[:, :, 0], logits[:, :, 1], self._max_answer_tokens)
        has_answer = is_ok
        if self._no_answer:  # it takes part with the logit 0
            has_answer &= logit > 0
            logit, logits = tf.maximum(logit, 0.0), tf.pad(logits, [(0, 0), (1, 0), (0, 0)])
        probability = tf.exp(logit - tf.reduce_sum(tf.reduce_logsumexp(logits, 1), 1))

        start, end = (
            tf.where(has_answer, tf.gather(outputs["offsets"][:, :, side], token, batch_dims=1), 0)
            for side, token in enumerate((first, last))
        )
        text = tf.where(has_answer, context, "")  # a refused row may be no UTF-8
        start, end = with_whole_numbers(text, start, end)
        return {
            "status": outputs["status"],
            "answer": characters(text, start, end),
            "start": start,
            "end": end,
            "probability": tf.where(is_ok, tf.minimum(probability, 1.0), 0.0),
        }

    def _read(self, question: Tensor, context: Tensor) -> dict[str, Tensor]:
        # Both texts in one pass: each op's fixed cost is a good part of a request's.
        rows = tf.size(question)
        limits = tf.repeat([MAX_QUESTION_TOKENS, MAX_SERVED_CONTEXT_TOKENS], [rows, rows])
        tokens = tokenize(tf.concat([question, tf.reshape(context, [rows])], 0), limits, self.lookup)
        lengths = tf.reshape(tf.cast(tokens.words.row_lengths(), tf.int32), (2, rows))

        def either(flags: Tensor) -> Tensor:
            return tf.reduce_any(tf.reshape(flags, (2, rows)), 0)

        status = tf.where(either(tf.equal(lengths, 0)), "blank", "ok")
        status = tf.where(either(tokens.is_too_long), "too_long", status)
        status = tf.where(either(tokens.is_invalid), "invalid_text", status)
        lengths = tf.where(tf.equal(status, "ok"), lengths, 0)
        width = tf.maximum(tf.reduce_max(lengths[1]), 1)
        in_context = tf.sequence_mask(lengths[1], width)[:, :, None]
        offsets = tf.where(in_context, tokens.offsets.to_tensor(shape=(2 * rows, width, 2))[rows:], 0)
        logits = tf.where(in_context, self._run_in_groups(tokens, lengths, width), _PADDING_LOGIT)
        return {"status": status, "length": lengths[1], "logits": logits, "offsets": offsets}

    def _run_in_groups(self, tokens: Tokens, lengths: Tensor, width: Tensor) -> Tensor:
        """Rows of like length go together, so that one long row does not pad a whole batch to its size."""
        rows = tf.shape(lengths)[1]
        sorted_lengths, order = tf.math.top_k(lengths[1], rows)
        usable = tf.reduce_sum(tf.sign(sorted_lengths))
        longest_text = tf.maximum(tf.reduce_max(lengths), 1)
        words = tokens.words.to_tensor(shape=(2 * rows, longest_text))
        chars = tokens.chars.to_tensor(shape=(2 * rows, longest_text, BYTES_PER_TOKEN))
        most_rows = _MAX_GROUP_ROWS
        if self.pieces is not None:
            most_rows = 1  # an encoder gains nothing from a batch on a CPU, and pays for its padding
            pieces = tokens.words.with_values(self.pieces.piece_ids(tokens.spellings.values))

        def run_group(done: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
            longest = sorted_lengths[done]
            room = tf.clip_by_value(MAX_BATCH_CELLS // (longest * longest), 1, most_rows)
            alike = tf.reduce_sum(tf.cast(3 * sorted_lengths >= 2 * longest, tf.int32))
            group = order[done : tf.minimum(done + room, alike)]
            inputs = {}
            for index, side in enumerate(("question", "context")):
                length = tf.reduce_max(tf.gather(lengths[index], group))
                inputs[f"{side}_words"] = tf.gather(words, group + index * rows)[:, :length]
                if self._reads_chars:
                    inputs[f"{side}_chars"] = tf.gather(chars, group + index * rows)[:, :length]
            if self.pieces is not None:
                inputs |= self.pieces.inputs(pieces[group[0]], pieces[group[0] + rows])
            padded = tf.pad(self._network(inputs), [(0, 0), (0, width - longest), (0, 0)])
            return done + tf.size(group), tf.tensor_scatter_nd_update(logits, group[:, None], padded)

        start = (0, tf.zeros((rows, width, 2)))
        return tf.while_loop(lambda done, _: done < usable, run_group, start, parallel_iterations=1)[1]


def best_span(start: Tensor, end: Tensor, max_tokens: int) -> tuple[Tensor, Tensor, Tensor]:
    """The twin of `decoding.best_spans`: each row's first token, last token (inclusive) and logit."""
    rows, tokens = tf.shape(start)[0], tf.shape(start)[1]
    reach = tf.minimum(max_tokens, tokens)
    ends = tf.minimum(tf.range(tokens)[:, None] + tf.range(reach), tokens - 1)  # (T, reach)
    scores = tf.reshape(start[:, :, None] + tf.gather(end, ends, axis=1), (rows, tokens * reach))
    best = tf.argmax(scores, 1, output_type=tf.int32)
    return best // reach, tf.gather(tf.reshape(ends, [-1]), best), tf.reduce_max(scores, 1)
