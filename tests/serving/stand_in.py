"""A stand-in for TF Serving: its documented REST and gRPC protocols on loopback, over a real export."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import grpc
import numpy as np
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc


def predict_over_rest(runtime, path, request):
    if path != "/v1/models/bidaf:predict":
        return 404, {"error": f"Servable not found for request: Latest({path.split('/')[-1].split(':')[0]})"}
    rows = request.get("instances")
    columns = {name: [row[name] for row in rows] for name in rows[0]} if rows else request["inputs"]
    signature = request.get("signature_name", "serving_default")
    outputs = runtime.run_signature(signature, columns["question"], columns["context"])
    outputs = {name: np.asarray(values).tolist() for name, values in outputs.items()}
    if not rows:
        return 200, {"outputs": outputs}
    return 200, {"predictions": [dict(zip(outputs, row, strict=True)) for row in zip(*outputs.values(), strict=True)]}


@contextmanager
def serve(runtime, rest_port=0):
    """Each request takes the first of `faults`, if there is one, in place of the proper reply."""
    faults = []
    connections = []
    stopping = threading.Event()

    def next_fault():
        fault = faults.pop(0) if faults else None
        if fault == "silent":
            stopping.wait()
        return fault

    class Rest(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"  # as the real server does, it keeps connections open
        disable_nagle_algorithm = True

        def handle(self):
            connections.append(self.connection)
            with suppress(ConnectionError):  # the client may have given up
                super().handle()

        def do_GET(self):
            fault = next_fault()
            if self.path != "/v1/models/bidaf":
                self.reply(404, {"error": "Could not find any versions of model"}, fault)
            else:
                state = "LOADING" if fault == "loading" else "AVAILABLE"
                self.reply(200, {"model_version_status": [{"version": "1", "state": state}]}, fault)

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            fault = next_fault()
            self.reply(*predict_over_rest(runtime, self.path, request), fault)

        def reply(self, status, reply, fault):
            if isinstance(fault, int):
                status, reply = fault, {"error": "planned fault"}
            body = b"<html>" if fault == "html" else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:10] if fault == "cut" else body)
            self.close_connection |= fault == "cut"

        def log_message(self, *_):
            pass

    class Grpc(prediction_service_pb2_grpc.PredictionServiceServicer):
        def Predict(self, request, call):
            if next_fault() == 503:
                call.abort(grpc.StatusCode.UNAVAILABLE, "planned fault")
            if request.model_spec.name != "bidaf":
                call.abort(grpc.StatusCode.NOT_FOUND, "Servable not found")
            texts = (tf.make_ndarray(request.inputs[name]).tolist() for name in ("question", "context"))
            response = predict_pb2.PredictResponse()
            for name, values in runtime.run_signature(request.model_spec.signature_name, *texts).items():
                response.outputs[name].CopyFrom(tf.make_tensor_proto(values))
            return response

    rpc = grpc.server(ThreadPoolExecutor(2))
    prediction_service_pb2_grpc.add_PredictionServiceServicer_to_server(Grpc(), rpc)
    rpc_port = rpc.add_insecure_port("127.0.0.1:0")
    rpc.start()
    with ThreadingHTTPServer(("127.0.0.1", rest_port), Rest) as rest:
        threading.Thread(target=rest.serve_forever, args=(0.01,)).start()
        addresses = {"rest": f"http://127.0.0.1:{rest.server_port}", "grpc": f"127.0.0.1:{rpc_port}"}
        try:
            yield SimpleNamespace(**addresses, rest_port=rest.server_port, faults=faults)
        finally:
            stopping.set()
            rest.shutdown()
            for connection in connections:  # a server that stops takes its connections with it
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
            rpc.stop(0).wait()
