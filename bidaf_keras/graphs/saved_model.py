"""Writes one version of the SavedModel, with its warm-up requests."""

from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from bidaf_keras.backend import outside_strategy
from bidaf_keras.graphs.graph_reader import GraphReader
from bidaf_keras.storage.model_data import ModelData

WARMUP_REQUESTS = "assets.extra/tf_serving_warmup_requests"
_WARMUP_TEXTS = {"question": "When was it built?", "context": "The lighthouse was built in 1874 from local granite."}


@outside_strategy
def write_saved_model(data: ModelData, folder: Path) -> None:
    with tf.device("/CPU:0"):
        reader = GraphReader(data)
    signatures = reader.signatures()
    tf.saved_model.save(reader, str(folder), signatures)

    (folder / WARMUP_REQUESTS).parent.mkdir()
    with tf.io.TFRecordWriter(str(folder / WARMUP_REQUESTS)) as writer:
        for name in signatures:
            log = prediction_log_pb2.PredictionLog()
            request = log.predict_log.request
            request.model_spec.signature_name = name
            for key, text in _WARMUP_TEXTS.items():
                request.inputs[key].CopyFrom(tf.make_tensor_proto([text]))
            writer.write(log.SerializeToString())
