"""`bidaf serve` on loopback: its speed beside the library's, and how it bears overload and bad clients.

Needs Linux and the `serve` extra. It starts a service of its own, sends it a bounded load, and stops it.
"""

import argparse
import asyncio
import json
import os
import platform
import random
import re
import resource
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import uvloop

from bidaf_keras import Answer, Example, Reader, read_examples

CLIENTS = 16
OVERLOAD = 5
_TURN = 50  # questions; the library and the service take turns, so that a busy spell slows both
_ROUNDS = 4
_MOST_CONNECTIONS = 2000
_BAD_CLIENTS = 200  # of each kind
_LONGEST_RUN_SECONDS = 600
_HEALTH = b"GET /health HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"


class Service(NamedTuple):
    pid: int
    port: int

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * resource.getpagesize() / 1e6

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Connection(NamedTuple):
    """Just enough HTTP, since a full client would take the service's cores."""

    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @classmethod
    async def to(cls, service: Service) -> "Connection":
        return cls(*await asyncio.open_connection("127.0.0.1", service.port))

    async def ask(self, request: bytes) -> tuple[int, bytes]:
        self.writer.write(request)
        head = await self.reader.readuntil(b"\r\n\r\n")
        length = int(head.partition(b"content-length:")[2].partition(b"\r\n")[0])
        return int(head[9:12]), await self.reader.readexactly(length)

    async def milliseconds(self, request: bytes) -> float:
        started = time.perf_counter()
        status, body = await self.ask(request)
        if status != 200:
            raise RuntimeError(f"Status {status}: {body!r}")
        return 1000 * (time.perf_counter() - started)


@contextmanager
def started_service(model: str) -> Iterator[Service]:
    command = [sys.executable, "-m", "bidaf_keras", "serve", "--model", model, "--port", "0", "--provider", "cpu"]
    environment = {name: value for name, value in os.environ.items() if name != "BIDAF_TOKEN"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            line = process.stderr.readline()  # type: ignore[union-attr]
            if not (port := re.search(r"127\.0\.0\.1:(\d+)", line)):
                raise SystemExit(line)
            yield Service(process.pid, int(port[1]))
        finally:
            process.terminate()
            print(process.communicate()[1], end="", file=sys.stderr)


def as_request(example: Example) -> bytes:
    body = json.dumps({"question": example.question, "context": example.context}).encode()
    return b"POST /v1/answer HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)


class Library:
    """`Reader.answer` on one thread, with the time that it takes."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.milliseconds: list[float] = []
        self.cpu_seconds = 0.0

    def answer(self, example: Example) -> Answer:
        started, cpu_started = time.perf_counter(), time.process_time()
        answer = self._reader.answer(example.question, example.context)
        self.milliseconds.append(1000 * (time.perf_counter() - started))
        self.cpu_seconds += time.process_time() - cpu_started
        return answer

    def print_cpu_time(self, service_seconds: float) -> None:
        ours, theirs = (1000 * seconds / len(self.milliseconds) for seconds in (service_seconds, self.cpu_seconds))
        print(f"  CPU time a question: {ours:.2f} ms, against {theirs:.2f} ms")


async def one_client(service: Service, reader: Reader, examples: list[Example]) -> None:
    connection = await Connection.to(service)
    library, served, cpu_started = Library(reader), [], service.cpu_seconds()
    for first in range(0, len(examples), _TURN):
        turn = examples[first : first + _TURN]
        for example in turn:
            library.answer(example)
        served += [await connection.milliseconds(request) for request in map(as_request, turn)]
    connection.writer.close()
    ours, theirs = statistics.median(served), statistics.median(library.milliseconds)
    print(f"One client: median {ours:.2f} ms, against {theirs:.2f} ms for Reader.answer")
    print(f"  {ours - theirs:+.2f} ms")
    library.print_cpu_time(service.cpu_seconds() - cpu_started)


async def ask_together(service: Service, requests: list[bytes]) -> tuple[list[bytes], float]:
    """The replies' bodies, and the seconds that they took."""
    bodies, remaining = [b""] * len(requests), iter(enumerate(requests))

    async def client(connection: Connection) -> None:
        for position, request in remaining:
            _, bodies[position] = await connection.ask(request)
        connection.writer.close()

    connections = [await Connection.to(service) for _ in range(CLIENTS)]
    started = time.perf_counter()
    await asyncio.gather(*map(client, connections))
    return bodies, time.perf_counter() - started


async def many_clients(service: Service, reader: Reader, examples: list[Example]) -> float:
    """Returns the rate at which the service answers."""
    library, cpu_started = Library(reader), service.cpu_seconds()
    served_seconds, equal, score_gap = 0.0, 0, 0.0
    for part in (examples[first::_ROUNDS] for first in range(_ROUNDS)):
        expected = list(map(library.answer, part))
        bodies, seconds = await ask_together(service, list(map(as_request, part)))
        served_seconds += seconds
        for answer, body in zip(expected, bodies, strict=True):
            [served] = json.loads(body)["answers"]
            equal += (served["answer"], served["start"], served["end"]) == (answer.answer, answer.start, answer.end)
            score_gap = max(score_gap, abs(served["score"] - answer.score))

    rate, library_rate = len(examples) / served_seconds, 1000 / statistics.mean(library.milliseconds)
    print(f"{CLIENTS} clients: {rate:.0f} a second, against {library_rate:.0f} for Reader.answer")
    print(f"  {rate / library_rate:.2f} times")
    print(f"  {equal:,} of {len(examples):,} answers equal the library's; scores differ by at most {score_gap:.0e}")
    library.print_cpu_time(service.cpu_seconds() - cpu_started)
    return rate


async def overload(service: Service, requests: list[bytes], capacity: float, count: int) -> None:
    """Requests are sent by the clock, whether or not earlier ones have been answered."""
    outcomes: Counter[int | str] = Counter()
    idle: list[Connection] = []
    slots = asyncio.Semaphore(_MOST_CONNECTIONS)
    health_times, megabytes = [], []

    async def send(request: bytes) -> None:
        try:
            connection = idle.pop(0) if idle else await Connection.to(service)
            outcomes[(await connection.ask(request))[0]] += 1
            idle.append(connection)
        except (OSError, EOFError) as error:
            outcomes[type(error).__name__] += 1
        slots.release()

    async def check_health() -> None:
        connection = await Connection.to(service)
        while outcomes.total() < count:
            health_times.append(await connection.milliseconds(_HEALTH))
            await asyncio.sleep(0.1)
        connection.writer.close()

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(check_health())
        started = time.perf_counter()
        for number, request in zip(range(count), cycle(requests)):
            if (early := started + number / (OVERLOAD * capacity) - time.perf_counter()) > 0:
                await asyncio.sleep(max(early, 0.001))
            await slots.acquire()
            tasks.create_task(send(request))
            if (number + 1) % max(count // 10, 1) == 0:
                megabytes.append(service.megabytes())
        seconds = time.perf_counter() - started
    for connection in idle:
        connection.writer.close()

    answered, refused = outcomes.pop(200, 0), outcomes.pop(503, 0)
    rate = count / seconds
    print(f"Overload: {count:,} requests at {rate:.0f} a second, {rate / capacity:.1f} times what it can answer")
    print(f"  {answered:,} answers ({answered / seconds:.0f} a second) and {refused:,} with 503")
    print(f"  anything else: {dict(outcomes) or 0}")
    median, longest = statistics.median(health_times), max(health_times)
    print(f"  /health replied to all {len(health_times):,} checks: median {median:.1f} ms, longest {longest:.0f} ms")
    print(f"  MB after each tenth: {', '.join(f'{size:.0f}' for size in megabytes)}")


async def bad_clients(service: Service, requests: list[bytes]) -> None:
    async def median_milliseconds() -> float:
        return statistics.median([await connection.milliseconds(request) for request in requests[: 2 * _TURN]])

    async def send_only(data: bytes) -> Connection:
        other = await Connection.to(service)
        other.writer.write(data)
        return other

    connection = await Connection.to(service)
    alone = await median_milliseconds()
    unfinished = (b"", requests[0][:30], requests[0][:-30])  # nothing, half of the headers, most of the body
    stalled = [await send_only(part) for part in unfinished for _ in range(_BAD_CLIENTS)]
    beside_stalled = await median_milliseconds()
    print(f"Slow clients: median {beside_stalled:.2f} ms beside {len(stalled)} stalled ones, {alone:.2f} ms without")

    vanishing = [await send_only(request) for request in requests[: 2 * _TURN]]
    for other in stalled + vanishing:
        other.writer.close()
    first = await connection.milliseconds(requests[0])
    print(f"Vanished clients: {first:.0f} ms for the next answer after {len(vanishing)} asked and left")
    connection.writer.close()


async def measure(service: Service, reader: Reader, examples: list[Example], overload_requests: int) -> None:
    requests = list(map(as_request, examples))
    async with asyncio.timeout(_LONGEST_RUN_SECONDS):
        for example in examples[:_TURN]:  # to warm both up
            reader.answer(example.question, example.context)
        await ask_together(service, requests[:_TURN])
        await one_client(service, reader, examples[: len(examples) // 2])
        capacity = await many_clients(service, reader, examples)
        await overload(service, requests, capacity, overload_requests)
        await bad_clients(service, requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="SQuAD 1.1 dev")
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--questions", type=int, default=3000, help="the sample's size; one client asks half")
    parser.add_argument("--overload-requests", type=int, default=50_000)
    arguments = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    everything = read_examples(arguments.dev)
    examples = random.Random(0).sample(everything, min(arguments.questions, len(everything)))
    reader = Reader.load(arguments.model, threads=1, provider="cpu")
    print(f"{platform.machine()}, {os.cpu_count()} cores; {len(examples):,} questions\n")
    with started_service(arguments.model) as service:
        uvloop.run(measure(service, reader, examples, arguments.overload_requests))


if __name__ == "__main__":
    main()
