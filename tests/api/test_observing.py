"""Metrics and logs."""

import json

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.api.hosted import Host, made
from tests.stack import Stack, new_database, redis_server, wait_until


def samples(http):
    families = text_string_to_metric_families(http.get("/metrics").text)
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in families
        for sample in family.samples
    }


def test_metrics_tell_of_queues_batches_and_requests_and_hold_no_id(db):
    host = Host(db)
    batch = made(host.admin.post("/v1/batches", json={"count": 7}))
    host.admin.get(f"/v1/batches/{batch}")
    host.finish(3)
    here, elsewhere = samples(host.admin), samples(Host(db).admin)
    for found in (here, elsewhere):
        assert found["topline_queue_depth", "bulk", "structure"] == 4
        assert 0 < found["topline_queue_oldest_seconds", "bulk", "structure"] < 600
        assert found["topline_jobs_total", "done", "structure"] == 3
        assert [found["topline_batch_size_bucket", n, "structure"] for n in ("2.0", "4.0")] == [
            0,
            1,
        ]
        assert found["topline_stage_seconds_count", "structure"] == 1
    assert here["topline_http_requests_total", "GET", "/v1/batches/{batch_id}", "200"] == 1
    assert batch not in str(here)


def test_one_request_id_runs_through_the_json_logs_of_each_service(
    home, postgres, redis_installed, capfd
):
    lines = []

    def services():
        lines.extend(capfd.readouterr().err.splitlines())
        return {r["service"] for r in map(json.loads, lines) if r.get("request_id") == "abc-1"}

    with redis_server() as broker:
        urls = {"TOPLINE_DATABASE_URL": new_database(postgres), "TOPLINE_BROKER_URL": broker}
        with Stack({"TOPLINE_HOME": str(home), **urls}, ("structure", "melody")) as stack:
            reply = httpx.post(
                f"{stack.url}/v1/songs", headers={"X-Request-ID": "abc-1"}, timeout=60
            )
            assert reply.headers["x-request-id"] == "abc-1"
            httpx.get(stack.url + reply.headers["location"], timeout=60)
            wait_until(lambda: services() == {"api", "structure", "melody"})
    assert reply.json()["id"] not in "".join(lines)
