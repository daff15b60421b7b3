"""Prometheus metrics. Those of queues and workers come from the database, alike on any replica."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from sqlalchemy import Row

from topline.api.context import Db, Waiting, needs
from topline.api.problems import OUTAGES
from topline.api.replies import PRIVATE
from topline.jobs.rows import BULK, INTERACTIVE, QUEUES, census
from topline.jobs.totals import SECONDS, SIZES, Outcome, all_totals
from topline.store.database import Database
from topline.store.schema import now

router = APIRouter(tags=["health"], dependencies=[needs("metrics")])
_PRIORITIES = {INTERACTIVE: "interactive", BULK: "bulk"}
_HISTOGRAMS = (
    ("topline_batch_size", "Jobs in each batch that was done.", SIZES, "most_jobs", "jobs"),
    ("topline_stage_seconds", "Time from claim to result.", SECONDS, "most_seconds", "seconds"),
)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request, db: Db, waiter: Waiting) -> Response:
    registry = CollectorRegistry()
    registry.register(request.app.state.registry)
    registry.register(_Work(db, len(waiter)))
    return Response(generate_latest(registry), 200, PRIVATE, CONTENT_TYPE_PLAIN_0_0_4)


class _Work(Collector):
    def __init__(self, db: Database, waiting: int) -> None:
        self._db, self._waiting = db, waiting

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("topline_http_waiting", "Requests that await a job.", self._waiting)
        up = True
        try:
            with self._db.read() as connection:
                yield from _queues(census(connection))
                yield from _totals(all_totals(connection))
        except OUTAGES:
            up = False
        yield GaugeMetricFamily("topline_database_up", "Whether the database answers.", up)


def _queues(counted: Sequence[Row[Any]]) -> Iterator[Metric]:
    both = ["queue", "priority"]
    depth = GaugeMetricFamily("topline_queue_depth", "Jobs that await a worker.", labels=both)
    age = GaugeMetricFamily("topline_queue_oldest_seconds", "The age of the oldest.", labels=both)
    running = GaugeMetricFamily(
        "topline_queue_running", "Jobs that workers hold.", labels=["queue"]
    )
    for queue in QUEUES:
        rows = [row for row in counted if row.queue == queue]
        running.add_metric([queue], sum(row.jobs for row in rows if row.held))
        for priority, name in _PRIORITIES.items():
            line = [row for row in rows if row.priority == priority and not row.held]
            depth.add_metric([queue, name], sum(row.jobs for row in line))
            ages = ((now() - row.oldest).total_seconds() for row in line)
            age.add_metric([queue, name], max(ages, default=0))
    yield from (depth, age, running)


def _totals(totals: Sequence[Row[Any]]) -> Iterator[Metric]:
    def of(queue: str, outcome: str) -> list[Row[Any]]:
        return [row for row in totals if (row.queue, row.outcome) == (queue, outcome)]

    ends = CounterMetricFamily("topline_jobs", "How attempts ended.", labels=["queue", "outcome"])
    for labels in product(QUEUES, get_args(Outcome)):
        ends.add_metric(labels, sum(row.jobs for row in of(*labels)))
    yield ends
    for name, meaning, bounds, bound_column, sum_column in _HISTOGRAMS:
        histogram = HistogramMetricFamily(name, meaning, labels=["queue"])
        for queue in QUEUES:
            rows = of(queue, "done")
            counts = [sum(r.batches for r in rows if getattr(r, bound_column) <= b) for b in bounds]
            edges = [*(str(float(bound)) for bound in bounds[:-1]), "+Inf"]
            total = sum(getattr(row, sum_column) for row in rows)
            histogram.add_metric([queue], list(zip(edges, counts, strict=True)), total)
        yield histogram
