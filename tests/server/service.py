"""A real service on a loopback port, run on a thread of the test's process or as the command."""

import http.client
import json
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import urllib3
from prometheus_client.parser import text_string_to_metric_families

from bidaf_keras import Collection, Reader
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.runtimes.runtime import Runtime
from bidaf_keras.server.answerer import Answerer
from bidaf_keras.server.running import listen, make_server
from bidaf_keras.server.served import Served
from bidaf_keras.server.settings import ServiceSettings
from bidaf_keras.text.tokens import Tokenized
from tests.helpers import CONTEXT, QUESTION

QUERY = {"question": QUESTION, "context": CONTEXT}
PATIENCE = 60  # seconds; only a test that fails waits this long


class Client:
    def __init__(self, port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self._pool = urllib3.HTTPConnectionPool("127.0.0.1", port, maxsize=32, retries=False, timeout=PATIENCE)

    def request(self, method, path, **options):
        return self._pool.request(method, path, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, body=QUERY, path="/v1/answer", **options):
        return self.request("POST", path, body=json.dumps(body) if isinstance(body, dict) else body, **options)

    def answers(self, **query):
        reply = self.post(query)
        assert reply.status == 200, reply.data
        return reply.json()["answers"]

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").data.decode())
        samples = (sample for family in families for sample in family.samples)
        return sum(sample.value for sample in samples if (sample.name, sample.labels) == (name, labels))

    def send(self, data):
        """A connection of its own, over which just these bytes have gone."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)
        connection.sendall(data)
        return connection


def raw_request(query=QUERY, length=None):
    body = json.dumps(query).encode()
    return b"POST /v1/answer HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b" % (length or len(body), body)


def reply_on(connection):
    with connection:
        reply = http.client.HTTPResponse(connection)
        reply.begin()
        return reply.status, reply.read().decode()


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def state_of(served):
    return Served(served) if isinstance(served, Collection) else Served(Collection.from_paths(served), [served])


@contextmanager
def running(reader, served=None, address="127.0.0.1", **chosen):
    """It always listens on 127.0.0.1. `address` is where it is told that it listens.

    `served` is a Collection or a folder.
    """
    settings = ServiceSettings(**{"port": 0, "threads": 2} | chosen)
    with listen(settings) as listener:
        answerer = Answerer(reader, served and state_of(served))
        server = make_server(answerer, settings, address)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            client = Client(listener.getsockname()[1])
            client.answerer, client.server = answerer, server
            yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command(*arguments, start=("-m", "bidaf_keras"), **options):
    """The process of `bidaf serve`, a client of it, and what it printed before it was ready."""
    line = [sys.executable, *start, "serve", "--port", "0", *arguments]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            printed = ""
            while not (ready := re.search(r"Serving on http://127\.0\.0\.1:(\d+)", printed)):
                printed += (latest := process.stderr.readline())
                assert latest, printed
            yield process, Client(int(ready[1])), printed
        finally:
            process.kill()


class Controlled(Runtime):
    """A reader's model, which a test can watch, hold up, make fail on a word, and tell what to answer."""

    def __init__(self, reader):
        self._runtime = reader.finder.runtime
        self.config, self.calibration = self._runtime.config, self._runtime.calibration
        self.reader = Reader(SpanFinder(self))
        self.batches = []  # the questions of each
        self.fails_on = {}  # from a word of a question to an error
        self.answers = []  # if there are any, it points at these words wherever they are, the first most surely
        self._may_run = threading.Event()
        self._may_run.set()

    @contextmanager
    def held(self):
        self.batches.clear()
        self._may_run.clear()
        try:
            yield
        finally:
            self._may_run.set()

    def logits(self, pairs):
        self.batches.append([question.text for question, _ in pairs])
        assert self._may_run.wait(PATIENCE)
        for word, error in self.fails_on.items():
            if any(word in question.tokens for question, _ in pairs):
                raise error
        return [self._pointing(context.tokens) for _, context in pairs] if self.answers else self._runtime.logits(pairs)

    def similarity(self, pair):
        return self._runtime.similarity(pair)

    def _pointing(self, tokens):
        start, end = np.full((2, len(tokens)), -30, np.float32)
        for rank, words in enumerate(Tokenized.of(answer).tokens for answer in self.answers):
            for first in range(len(tokens)):
                if tokens[first : first + len(words)] == words:
                    start[first] = end[first + len(words) - 1] = 30 - 10 * rank
        return start, end
