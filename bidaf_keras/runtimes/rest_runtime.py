"""Runs a model on a TF Serving server, through its REST interface."""

import http.client
import json
import re
import time
import urllib.error
import urllib.request
from typing import Any

from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.raw_text_runtime import RawTextRuntime

_DEFAULT_MODEL_PATH = "/v1/models/bidaf"
_PASSING_FAULTS = (429, 502, 503, 504)
_FIRST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 5.0


class RestRuntime(RawTextRuntime):
    def __init__(self, address: str, timeout: float, retries: int) -> None:
        address = address.rstrip("/").removesuffix(":predict")
        if re.match(r"\w+://[^/]*@", address):
            raise BiDAFError("A TF Serving address cannot hold a user name or password.")
        self.name = address if "/v1/models/" in address else address + _DEFAULT_MODEL_PATH
        self._timeout = timeout
        self._retries = retries
        self._read_settings()

    def _call(self, questions: list[str], contexts: list[str]) -> dict[str, Any]:
        body = {"signature_name": "logits", "inputs": {"question": questions, "context": contexts}}
        reply = self._post(json.dumps(body, ensure_ascii=False).encode())
        try:
            outputs = json.loads(reply)["outputs"]
            columns = ("status", "length", "start_logits", "end_logits", "settings")
            if any(len(outputs[name]) != len(questions) for name in columns):
                raise ValueError
        except (ValueError, KeyError, TypeError):
            raise BiDAFError(f"{self.name} did not reply as a model from `bidaf export` does: {reply[:80]!r}") from None
        return outputs

    def _post(self, body: bytes) -> bytes:
        # A prediction changes nothing on the server, so asking again is safe.
        for attempt in range(self._retries + 1):
            if attempt:
                time.sleep(min(_FIRST_PAUSE_SECONDS * 2 ** (attempt - 1), _LONGEST_PAUSE_SECONDS))
            try:
                request = urllib.request.Request(f"{self.name}:predict", body, {"Content-Type": "application/json"})
                with urllib.request.urlopen(request, timeout=self._timeout) as response:
                    return bytes(response.read())
            except urllib.error.HTTPError as error:
                cause = f"HTTP {error.code}: {_error_message(error)}"
                if error.code not in _PASSING_FAULTS:
                    raise BiDAFError(f"{self.name} refused the request. {cause}") from None
            except (ValueError, http.client.InvalidURL) as error:
                raise BiDAFError(f"{self.name} is not a valid address: {error}") from None
            except (OSError, http.client.HTTPException) as error:
                reason = getattr(error, "reason", error)
                timed_out = isinstance(reason, TimeoutError)
                cause = f"no reply within {self._timeout:g} s" if timed_out else str(reason)[:200]
        raise BiDAFError(f"No answer from {self.name} (attempts: {self._retries + 1}): {cause}")


def _error_message(error: urllib.error.HTTPError) -> str:
    try:
        with error:
            return str(json.loads(error.read())["error"])[:500]
    except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError):
        return str(error.reason)
