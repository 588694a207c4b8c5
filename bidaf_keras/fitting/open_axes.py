"""Keeps the axis of an encoder's pieces open on TensorFlow."""

from collections.abc import Iterator
from typing import Any

from bidaf_keras.backend import is_tensorflow, keras


def with_open_piece_axis(feed: keras.utils.PyDataset) -> Any:
    """Keras fixes any axis that is equal in a feed's first two batches, but as many tokens may make more pieces."""
    if not is_tensorflow():
        return feed
    import tensorflow as tf

    def batches() -> Iterator[Any]:
        feed.on_epoch_begin()
        yield from (feed[index] for index in range(len(feed) - 1))
        last = feed[len(feed) - 1]
        feed.on_epoch_end()  # now, since nothing asks for more after the last batch
        yield last

    inputs, *rest = keras.tree.map_structure(lambda array: tf.TensorSpec(array.shape, array.dtype), feed[0])
    for name in ("pieces", "segments"):
        inputs[name] = tf.TensorSpec((*inputs[name].shape[:-1], None), inputs[name].dtype)
    dataset = tf.data.Dataset.from_generator(batches, output_signature=(inputs, *rest))
    return dataset.apply(tf.data.experimental.assert_cardinality(len(feed)))
