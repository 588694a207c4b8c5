"""Writes one version of the SavedModel, with its warm-up requests."""

from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from bidaf_keras import storage
from bidaf_keras.exporters.graph_reader import GraphReader
from bidaf_keras.exporters.parity_inputs import ORDINARY_PAIRS
from bidaf_keras.model import BiDAF

WARMUP_REQUESTS = "assets.extra/tf_serving_warmup_requests"


def write_saved_model(model: BiDAF, folder: Path, calibration: dict[str, float] | None) -> None:
    with tf.device("/CPU:0"):
        reader = GraphReader(model, calibration)
    signatures = reader.signatures()
    tf.saved_model.save(reader, str(folder), signatures)

    (folder / WARMUP_REQUESTS).parent.mkdir()
    with tf.io.TFRecordWriter(str(folder / WARMUP_REQUESTS)) as writer:
        for name in signatures:
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.signature_name = name
            for key, text in zip(("question", "context"), ORDINARY_PAIRS[0], strict=True):
                request.inputs[key].CopyFrom(tf.make_tensor_proto([text]))
            writer.write(log.SerializeToString())
    storage.write_manifest(folder, "saved_model", model.config, {"calibration": calibration})
