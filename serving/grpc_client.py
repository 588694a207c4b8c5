"""Asks TF Serving one question over gRPC. Needs the `train` extra, which brings tensorflow-serving-api."""

import argparse
import json
import sys
from typing import Any

import grpc
from tensorflow.core.framework import types_pb2
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc


def ask(address: str, question: str, context: str, timeout: float = 30.0) -> dict[str, Any]:
    request = predict_pb2.PredictRequest()
    request.model_spec.name = "bidaf"
    request.model_spec.signature_name = "serving_default"
    for name, text in (("question", question), ("context", context)):
        tensor = request.inputs[name]
        tensor.dtype = types_pb2.DT_STRING
        tensor.tensor_shape.dim.add(size=1)
        tensor.string_val.append(text.encode(errors="surrogateescape"))
    with grpc.insecure_channel(address) as channel:
        outputs = prediction_service_pb2_grpc.PredictionServiceStub(channel).Predict(request, timeout=timeout).outputs
    return {
        "status": outputs["status"].string_val[0].decode(),
        "answer": outputs["answer"].string_val[0].decode(),
        "start": outputs["start"].int_val[0],
        "end": outputs["end"].int_val[0],
        "probability": outputs["probability"].float_val[0],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question")
    parser.add_argument("context")
    parser.add_argument("--address", default="localhost:8500")
    parser.add_argument("--timeout", type=float, default=30.0, help="seconds")
    arguments = parser.parse_args()
    try:
        print(json.dumps(ask(arguments.address, arguments.question, arguments.context, arguments.timeout)))
    except grpc.RpcError as error:
        print(f"Error: {arguments.address}: {error.code().name}: {error.details()!r}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
