"""Makes `fit` give one device's result on any number of TensorFlow replicas."""

from typing import Any

from bidaf_keras.backend import is_tensorflow, keras

if is_tensorflow():
    import tensorflow as tf


class ReplicaSafeModel(keras.Model):
    """Mends four faults of Keras 3 under `tf.distribute`. Other backends keep Keras's own steps.

    - It averages the replicas' means, which is wrong when a batch splits unevenly.
    - It clips each replica's gradient before they are summed, and mismeasures sparse gradients.
    - It crashes on a first batch that splits unevenly.
    - It crashes when it reduces batches and logs across workers.
    """

    def train_step(self, *args: Any) -> Any:
        if not is_tensorflow():
            return super().train_step(*args)
        inputs, labels, sample_weight = keras.utils.unpack_x_y_sample_weight(*args)
        replica = tf.distribute.get_replica_context()
        replicas = replica.num_replicas_in_sync
        rows = tf.cast(tf.shape(keras.tree.flatten(inputs)[0])[0], tf.float32)
        share = rows / replica.all_reduce("SUM", rows)

        with tf.GradientTape() as tape:
            logits = self(inputs, training=True)
            # Keras has divided this replica's mean loss by the number of replicas.
            loss = self.compute_loss(inputs, labels, logits, sample_weight, training=True) * replicas
            scaled_loss = self.optimizer.scale_loss(loss * share)
        self._loss_tracker.update_state(loss, sample_weight=rows)

        weights = self.trainable_weights
        gradients = tape.gradient(scaled_loss, [weight.value for weight in weights], unconnected_gradients="zero")
        gradients = replica.all_reduce("SUM", [tf.convert_to_tensor(gradient) for gradient in gradients])
        # The optimizer clips again, which now changes nothing, and sums over the replicas again.
        self.optimizer.apply([gradient / replicas for gradient in self._clip(gradients)], weights)
        return self._reducible(self.compute_metrics(inputs, labels, logits, sample_weight))

    def test_step(self, *args: Any) -> Any:
        logs = super().test_step(*args)
        return self._reducible(logs) if is_tensorflow() else logs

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

    def _reducible(self, logs: dict[str, Any]) -> dict[str, Any]:
        """Across workers, Keras reduces each log along its first axis, so it needs one."""
        if not self.distribute_strategy.extended._in_multi_worker_mode():  # noqa: SLF001  (as Keras itself asks)
            return logs
        return {name: tf.expand_dims(value, 0) for name, value in logs.items()}

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        """Build from one replica's part of a batch. Keras would average the parts, for their shapes."""
        if iterator is not None and self._distribute_strategy is not None:
            for *_, batches in iterator:
                data_batch = self.distribute_strategy.experimental_local_results(next(batches))[0]
                break
        super()._maybe_symbolic_build(data_batch=data_batch)
