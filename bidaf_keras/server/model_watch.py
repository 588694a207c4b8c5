"""Knows whether the model answers, which is in doubt when it lives on a TF Serving server."""

import logging
import threading

from bidaf_keras.answering.ensemble import members_of
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.errors import BiDAFError
from bidaf_keras.runtimes.rest_runtime import RestRuntime

SECONDS_BETWEEN_CHECKS = 1.0

_log = logging.getLogger(__name__)


class ModelWatch:
    """Checks by itself, since a load balancer sends no requests to a service whose health is bad.

    Attributes:
        fault: Why the model does not answer, or None. It comes from a text of ours, so anyone may be shown it.
    """

    def __init__(self, finder: SpanFinder) -> None:
        self.fault: str | None = None
        self._finder = finder
        self._probe = finder.request("Ready?", "Yes.")
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="bidaf-watch", daemon=True).start()

    def check(self) -> str | None:
        """Ask the model now, and return the fault."""
        try:
            self._finder.read([self._probe])
            fault = None
        except Exception as error:  # whatever it is, the watch must outlive it
            cause = str(error) if isinstance(error, BiDAFError) else repr(error)
            fault = f"The model is not available. {cause}"
        if self._closed.is_set():  # the two are often stopped together, which is no news
            return fault
        previous, self.fault = self.fault, fault
        if fault and not previous:
            _log.warning(fault)
        elif previous and not fault:
            _log.info("The model answers again.")
        return fault

    def close(self) -> None:
        self._closed.set()

    def _watch(self) -> None:
        is_remote = any(isinstance(member, RestRuntime) for member in members_of(self._finder.runtime))
        while not self._closed.wait(SECONDS_BETWEEN_CHECKS):
            if is_remote or self.fault:
                self.check()
