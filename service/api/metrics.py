"""Prometheus metrics. Those of jobs are kept in the store, so every API reports the same."""

from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import REGISTRY, Counter, Histogram
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from core.analysis.registry import ANALYSES
from core.models.errors import SepsetError
from workers.store import upkeep

REQUESTS = Counter("sepset_http_requests", "Requests to this process.", ["route", "status"])
REQUEST_SECONDS = Histogram("sepset_http_request_seconds", "Time to answer.", ["route"])

# Bucket k of the store's histograms ends at 4^k ms. Longer times than these count under +Inf.
_BUCKETS = 12
_Counters = dict[tuple[str, ...], float]


class StoreCollector(Collector):
    def describe(self) -> list[Metric]:
        """Without this, registering would reach for the store."""
        return []

    def collect(self) -> Iterator[Metric]:
        up = "sepset_store_up", "Whether the store can be reached."
        try:
            health, counters = upkeep.health(), upkeep.counters()
        except SepsetError:
            yield GaugeMetricFamily(*up, 0)
            return
        yield GaugeMetricFamily(*up, 1)
        yield GaugeMetricFamily("sepset_queue_depth", "Units of work waiting.", health.waiting)
        yield GaugeMetricFamily("sepset_units_running", "Units of work running.", health.running)
        yield GaugeMetricFamily("sepset_workers", "Live workers.", health.workers)
        yield GaugeMetricFamily("sepset_worker_seats", "Their slots for long work.", health.slots)
        yield GaugeMetricFamily("sepset_store_used_bytes", "Redis's memory.", health.used_bytes)
        lost = counters.get(("lost",), 0)
        yield CounterMetricFamily("sepset_units_lost", "Units whose worker died.", lost)
        ended = CounterMetricFamily("sepset_jobs", "Jobs that ended.", labels=["kind", "status"])
        for kind in ANALYSES:
            for status in ("succeeded", "failed", "cancelled"):
                ended.add_metric([kind, status], counters.get(("ended", kind, status), 0))
        yield ended
        yield _histogram("wait", "From acceptance to the start of work.", counters)
        yield _histogram("run", "From the start of work to the end.", counters)


def _histogram(name: str, meaning: str, counters: _Counters) -> Metric:
    histogram = HistogramMetricFamily(f"sepset_job_{name}_seconds", meaning, labels=["kind"])
    bounds = [*(str(4**k / 1000) for k in range(_BUCKETS)), "+Inf"]
    for kind in ANALYSES:
        counts = [0.0] * len(bounds)
        for words, count in counters.items():
            if words[:2] == (name, kind) and words[2] != "sum":
                counts[min(int(words[2]), _BUCKETS)] += count
        buckets = list(zip(bounds, accumulate(counts), strict=True))
        histogram.add_metric([kind], buckets, counters.get((name, kind, "sum"), 0))
    return histogram


REGISTRY.register(StoreCollector())
