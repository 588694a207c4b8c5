"""Takes up changes to the served files, while requests go on being answered from the state before."""

import logging
import queue
import threading
import time
from contextlib import suppress

from bidaf_keras.errors import BiDAFError
from bidaf_keras.retrieval.collection import Collection
from bidaf_keras.retrieval.sources import Contents, Sources
from bidaf_keras.server.answerer import Answerer
from bidaf_keras.server.served import Served

SECONDS_BETWEEN_LOOKS = 1.0
_SHARE_OF_TIME = 0.05  # the most that looking at an unchanged folder may take

_log = logging.getLogger(__name__)


class DocumentWatch:
    """It polls, since network drives and containers' mounts send no events, and a look costs one `stat` a file."""

    def __init__(self, answerer: Answerer, sources: Sources) -> None:
        self._answerer = answerer
        self._sources = sources
        self._contents: Contents | None = None
        self._fault: str | None = None
        self._requests: queue.SimpleQueue[None] = queue.SimpleQueue()  # which a signal's handler may use
        self._is_closed = False

    def refresh(self, may_find_nothing: bool = True) -> bool:
        """Serve the documents as they are now, and say whether they had changed."""
        contents = self._sources.read(may_find_nothing)
        if contents is self._contents:
            return False
        count = len(contents.documents)
        self._answerer.serve(Served(Collection.from_contents(contents), contents.paths) if count else None)
        _log.info("%s %s document%s.", "Now serving" if self._contents else "Read", f"{count:,}", "s" * (count != 1))
        self._contents = contents
        return True

    def start(self, polls: bool) -> None:
        """Without `polls`, it looks only on request."""
        threading.Thread(target=self._watch, args=[polls], name="bidaf-documents", daemon=True).start()

    def request_look(self) -> None:
        self._requests.put(None)

    def close(self) -> None:
        self._is_closed = True
        self.request_look()

    def _watch(self, polls: bool) -> None:
        pause = SECONDS_BETWEEN_LOOKS
        while True:
            with suppress(queue.Empty):
                self._requests.get(timeout=pause if polls else None)
                self._fault = None  # whoever asks is told again
            if self._is_closed:
                return
            started = time.monotonic()
            if not self._try_refresh():
                pause = max(SECONDS_BETWEEN_LOOKS, (time.monotonic() - started) / _SHARE_OF_TIME)

    def _try_refresh(self) -> bool:
        try:
            has_changed = self.refresh()
        except Exception as error:  # whatever it is, the service goes on with what it has
            fault = str(error) if isinstance(error, BiDAFError | OSError) else type(error).__name__
            if fault != self._fault and not self._is_closed:
                _log.warning("The served documents stay as they were. %s", fault)
            self._fault = fault
            return False
        self._fault = None
        return has_changed
