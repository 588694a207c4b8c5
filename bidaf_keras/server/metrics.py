"""Prometheus metrics. Every label comes from a fixed set, so none can hold a user's text."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from bidaf_keras.server.batcher import MAX_BATCH_JOBS

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        labels = ["route", "status"]
        self._requests = Counter("bidaf_requests", "Requests that have ended.", labels, registry=registry)
        # By status too, or quick refusals would make an overloaded service look fast.
        self._seconds = Histogram(
            "bidaf_request_duration_seconds", "From headers to reply.", labels, buckets=_SECONDS, registry=registry
        )
        self.batch_size = Histogram(
            "bidaf_batch_size", "Requests taken together.", buckets=range(1, MAX_BATCH_JOBS + 1), registry=registry
        )
        self.queue_depth = Gauge("bidaf_queue_depth", "Requests that wait for a thread.", registry=registry)
        self.model_up = Gauge("bidaf_model_up", "1 if the model answers, else 0.", registry=registry)

    def record(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route, status).observe(seconds)
