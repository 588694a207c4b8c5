"""Keeps the axes of a batch open on TensorFlow, so that one graph serves every length."""

from collections.abc import Callable, Iterator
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


def traced_once(run_steps: Callable[[Any], Any], build: Callable[[Any], None]) -> Callable[[Any], Any]:
    """Keras's step, traced for all the shapes that a data set can give.

    Keras itself traces it for the first batch's lengths, and again each time that another axis turns out to vary.
    `build` is given those shapes before the step is first traced.
    """
    import tensorflow as tf

    step = tf.function(lambda batch: run_steps([batch]), autograph=False)

    def run_next(batches: Any) -> Any:
        if not isinstance(batches, tf.data.Iterator | tf.distribute.DistributedIterator):  # from train_on_batch
            return run_steps(batches)
        batch = batches.get_next_as_optional()
        if not batch.has_value():
            raise StopIteration
        if not step.experimental_get_tracing_count():
            build(batches.element_spec)
        return step.get_concrete_function(batches.element_spec)(batch.get_value())

    return run_next
