"""Makes `fit` and `evaluate` give one device's result on any number of TensorFlow replicas."""

from collections.abc import Mapping
from typing import Any

from bidaf_keras.backend import is_tensorflow, keras
from bidaf_keras.config import PADDING_ID
from bidaf_keras.errors import BiDAFError
from bidaf_keras.fitting.groups import GroupReadingModel, is_grouped
from bidaf_keras.fitting.open_axes import traced_once
from bidaf_keras.layers.common import Tensor

if is_tensorflow():
    import tensorflow as tf


class ReplicaSafeModel(GroupReadingModel):
    """Mends these faults of Keras 3 on TensorFlow. Other backends keep Keras's own steps.

    - It averages the replicas' means, which is wrong when a batch splits unevenly.
    - It reports each output's loss as a mean over batches, whatever their sizes.
    - It clips each replica's gradient before they are summed, and mismeasures sparse gradients.
    - It can leave a replica with no rows, which cuDNN does not take.
    - It crashes on a first batch that splits unevenly.
    - It crashes when it reduces batches and logs across workers.
    - It traces the step four times or more, at some seconds each.
    """

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        if not (is_tensorflow() and tf.distribute.has_strategy()):
            return super().call(inputs, training=training, mask=mask)
        # Four replicas split six rows as 2, 2, 2 and 0. The last gets a row of padding, whose result is dropped.
        rows = _count_rows(inputs)
        at_least_one = keras.tree.map_structure(lambda tensor: _add_rows(tensor, tf.maximum(1 - rows, 0)), inputs)
        outputs = super().call(at_least_one, training=training, mask=mask)
        return keras.tree.map_structure(lambda tensor: tensor[:rows], outputs)

    def train_step(self, *args: Any) -> Any:
        if not is_tensorflow():
            return super().train_step(*args)
        inputs, labels, sample_weight = _without_filler(*args)
        replica = tf.distribute.get_replica_context()
        replicas = replica.num_replicas_in_sync
        rows = tf.cast(_count_rows(inputs), tf.float32)
        share = tf.math.divide_no_nan(rows, replica.all_reduce("SUM", rows))

        with tf.GradientTape() as tape:
            logits = self(inputs, training=True)
            loss = self._mean_loss(inputs, labels, logits, sample_weight, training=True)
            scaled_loss = self.optimizer.scale_loss(loss * share)

        weights = self.trainable_weights
        gradients = tape.gradient(scaled_loss, [weight.value for weight in weights], unconnected_gradients="zero")
        gradients = replica.all_reduce("SUM", [tf.convert_to_tensor(gradient) for gradient in gradients])
        # The optimizer clips again, which now changes nothing, and sums over the replicas again.
        self.optimizer.apply([gradient / replicas for gradient in self._clip(gradients)], weights)
        return self._joint_logs(self.compute_metrics(inputs, labels, logits, sample_weight))

    def test_step(self, *args: Any) -> Any:
        if not is_tensorflow():
            return super().test_step(*args)
        inputs, labels, sample_weight = _without_filler(*args)
        logits = self(inputs, training=False)
        self._mean_loss(inputs, labels, logits, sample_weight, training=False)
        return self._joint_logs(self.compute_metrics(inputs, labels, logits, sample_weight))

    def _mean_loss(self, inputs: Any, labels: Any, logits: Any, sample_weight: Any, training: bool) -> Tensor:
        """The mean over this replica's rows. The reported losses count it once for each of them."""
        rows = tf.cast(_count_rows(inputs), tf.float32)
        # Keras has divided the mean by the number of replicas.
        replicas = tf.distribute.get_replica_context().num_replicas_in_sync
        loss = self._compute_loss(inputs, labels, logits, sample_weight, training=training) * replicas
        self._loss_tracker.update_state(loss, sample_weight=rows)

        # Keras has just counted start_loss and end_loss once, as it does not know the rows while it traces.
        # A second call adds them for the other rows, and is counted once too.
        weights = tf.ones([_count_rows(inputs)]) if sample_weight is None else sample_weight
        for_other_rows = keras.tree.map_structure(lambda weight: tf.cast(weight, tf.float32) * (rows - 1), weights)
        self._compile_loss(labels, logits, for_other_rows)
        for tracker in self._compile_loss.metrics:
            tracker.count.assign_add(rows - 2)
        return loss

    def _clip(self, gradients: list[Any]) -> list[Any]:
        optimizer: Any = getattr(self.optimizer, "inner_optimizer", self.optimizer)
        scale = self.optimizer.scale_loss(tf.constant(1.0))  # above 1 in mixed precision
        if optimizer.global_clipnorm:
            return list(tf.clip_by_global_norm(gradients, optimizer.global_clipnorm * scale)[0])
        if optimizer.clipnorm:
            return [tf.clip_by_norm(gradient, optimizer.clipnorm * scale) for gradient in gradients]
        if optimizer.clipvalue:
            limit = optimizer.clipvalue * scale
            return [tf.clip_by_value(gradient, -limit, limit) for gradient in gradients]
        return gradients

    def _joint_logs(self, logs: dict[str, Any]) -> dict[str, Any]:
        """The running figures of all replicas together. Each counts by the rows that it has seen."""
        replica = tf.distribute.get_replica_context()
        if replica.num_replicas_in_sync > 1:
            seen = tf.identity(self._loss_tracker.count.value)  # a bare read has no device to be reduced on
            sums = [seen * tf.cast(value, tf.float32) for value in logs.values()]
            seen_by_all, *sums = replica.all_reduce("SUM", [seen, *sums])
            logs = {name: tf.math.divide_no_nan(total, seen_by_all) for name, total in zip(logs, sums, strict=True)}
        if self.distribute_strategy.extended._in_multi_worker_mode():  # noqa: SLF001  (as Keras itself asks)
            # Across workers, Keras reduces each log along its first axis, so it needs one.
            logs = {name: tf.expand_dims(value, 0) for name, value in logs.items()}
        return logs

    def _make_function(self, step: Any, *args: Any, **kwargs: Any) -> Any:
        run_steps = super()._make_function(step, *args, **kwargs)
        if not is_tensorflow() or self.run_eagerly or self.jit_compile or self.steps_per_execution > 1:
            return run_steps
        return traced_once(run_steps, self._build_to_train if step == self.train_step else lambda _: None)

    def _build_to_train(self, batch_spec: Any) -> None:
        """TensorFlow traces a step twice if it makes variables. Under a strategy, Keras has made them already."""
        inputs, labels, _ = keras.utils.unpack_x_y_sample_weight(batch_spec)
        if self._distribute_strategy is None and isinstance(inputs, Mapping):  # the step refuses other inputs
            self._symbolic_build(data_batch=(inputs, labels))

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        """Build from one replica's part of a batch. Keras would average the parts, for their shapes."""
        if not is_tensorflow():
            super()._maybe_symbolic_build(iterator=iterator, data_batch=data_batch)
            return
        if iterator is not None and self._distribute_strategy is not None:
            *_, batches = next(iter(iterator))
            data_batch = self.distribute_strategy.experimental_local_results(next(batches))[0]
        super()._maybe_symbolic_build(data_batch=data_batch)


def _count_rows(inputs: Any) -> Tensor:
    return tf.shape(keras.tree.flatten(inputs)[0])[0]


def _add_rows(tensor: Tensor, rows: Tensor) -> Tensor:
    padded = tf.pad(tensor, [(0, rows)] + [(0, 0)] * (len(tensor.shape) - 1))
    return tf.ensure_shape(padded, (None, *tensor.shape[1:]))


def _without_filler(batch: Any) -> tuple[Any, Any, Any]:
    """The inputs, labels and sample weights of the rows that have a context. The others only fill the batch."""
    parts = keras.utils.unpack_x_y_sample_weight(batch)
    if not isinstance(parts[0], Mapping):
        raise BiDAFError("The model takes its inputs as a dictionary, as encode_inputs gives them.")
    words = parts[0]["context_words"]
    first_words = words[:, 0, 0] if is_grouped(parts[0]) else words[:, 0]
    real_rows = tf.where(tf.not_equal(first_words, PADDING_ID))[:, 0]
    return keras.tree.map_structure(lambda tensor: None if tensor is None else tf.gather(tensor, real_rows), parts)
