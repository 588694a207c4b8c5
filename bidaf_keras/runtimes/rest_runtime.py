"""Runs a model on a TF Serving server, through its REST interface."""

import json
import re
from typing import Any

from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.http_client import Reply, post_json
from bidaf_keras.runtimes.raw_text_runtime import RawTextRuntime

_DEFAULT_MODEL_PATH = "/v1/models/bidaf"


class RestRuntime(RawTextRuntime):
    def __init__(self, address: str, timeout: float, retries: int) -> None:
        address = address.rstrip("/").removesuffix(":predict")
        if re.match(r"\w+://[^/]*@", address):
            raise BiDAFError("A TF Serving address cannot hold a user name or password.")
        if not address.partition("://")[2]:
            raise BiDAFError(f"{address} is not a valid address: it names no host.")
        self.name = address if "/v1/models/" in address else address + _DEFAULT_MODEL_PATH
        self._timeout = timeout
        self._retries = retries
        self._read_settings()

    def _call(self, questions: list[str], contexts: list[str]) -> dict[str, Any]:
        request = {"signature_name": "logits", "inputs": {"question": questions, "context": contexts}}
        reply = post_json(f"{self.name}:predict", request, self._timeout, self._retries)
        if reply.status != 200:
            raise BiDAFError(f"{self.name} refused the request. {reply.describe()}")
        return self._outputs(reply, rows=len(questions))

    def _outputs(self, reply: Reply, rows: int) -> dict[str, Any]:
        try:
            outputs = json.loads(reply.body)["outputs"]
            columns = [outputs[name] for name in ("status", "length", "start_logits", "end_logits", "settings")]
            if all(isinstance(column, list) and len(column) == rows for column in columns):
                return outputs
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise BiDAFError(f"{self.name} did not reply as a model from `bidaf export` does: {reply.body[:80]!r}")
