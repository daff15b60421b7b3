"""Everything that docker-compose.yml names, as processes, reached through the real proxy."""

import json
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import DEVNULL

import httpx
import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.containers import REPLICAS, Containers
from tests.deploy.files import ROOT, output, run, started
from tests.stack import free_port, wait_until
from topline.cli.services import WORKERS

MONITORING = ROOT / "deploy/monitoring"
PANELS = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
QUERIES = [target["expr"] for panel in PANELS for target in panel["targets"]]
WAIT = {"Prefer": "wait=60"}
SHORT = {"form": "verse:2"}


@pytest.fixture(scope="module")
def site(tmp_path_factory, postgres, redis_installed):
    settings = {"TOPLINE_VISITOR_JOBS_PER_DAY": 2}  # as a host would add it to .env
    with Containers(tmp_path_factory.mktemp("compose"), **settings) as site:
        site.start_databases()
        wait_until(lambda: site.healthy("postgres") and site.healthy("redis"))
        assert site.start("migrate").wait() == 0
        rest = [name for name, service in site.services.items() if "profiles" not in service]
        rest = sorted(set(rest) - {"postgres", "redis", "migrate", "api", "proxy"})
        assert rest == sorted(["sweeper", *WORKERS])
        everything = [*(("api", address) for address in REPLICAS), *zip(rest)]
        assert not any(site.healthy(*process) for process in everything)
        for process in everything:
            site.start(*process)
        for process in everything:
            site.wait_until_healthy(*process)
        site.start_proxy()
        yield site


def metrics(site, address):
    with site.admin() as admin:
        url = f"http://{address}:{site.ports['api']}/metrics"
        return admin.get(url).raise_for_status().text


def samples(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def waiting(site):
    return [
        sample.value
        for address in REPLICAS
        for sample in samples(metrics(site, address))
        if sample.name == "topline_http_waiting"
    ]


def test_a_visitor_gets_a_song_and_its_audio_over_tls(site):
    with site.client("127.0.0.10") as visitor:
        song = visitor.post("/v1/songs", json=SHORT, headers=WAIT | {"X-Request-ID": "traced"})
        assert song.json()["status"] == "done"
        address = f"/v1/songs/{song.json()['id']}"
        assert visitor.get(f"{address}.mp3").headers["content-type"] == "audio/mpeg"
        stored = visitor.get(address)
        assert stored.headers["content-encoding"] in ("gzip", "zstd")
        again = visitor.get(address, headers={"If-None-Match": stored.headers["etag"]})
        assert again.status_code == 304
        assert visitor.get("/metrics").status_code in (401, 403)
        plain = visitor.get(f"http://localhost:{site.ports['http']}/")
        assert plain.headers["location"].startswith("https://localhost")
    for service in ("api", "structure", "melody"):
        lines = (site.folder / f"{service}.log").read_text().splitlines()
        entries = [json.loads(line) for line in lines if not line.startswith("Topline is at")]
        assert any(entry.get("request_id") == "traced" for entry in entries), service


def test_each_visitor_has_one_quota_on_all_replicas_whatever_address_they_claim(site):
    def ask(address, claimed):
        with site.client(address, **{"X-Forwarded-For": claimed}) as visitor:
            return visitor.post("/v1/songs", json=SHORT).status_code

    assert [ask("127.0.0.11", f"192.0.2.{n}") for n in range(4)] == [202, 202, 429, 429]
    assert ask("127.0.0.12", "127.0.0.11") == 202
    for address in REPLICAS:
        assert any(s.labels.get("status") == "429" for s in samples(metrics(site, address)))


def test_the_doctor_finds_nothing_to_mend(site):
    report = output("topline", "doctor", env=site.environment("api") | {"TOPLINE_DEVICE": "cpu"})
    assert all(f"1 {name}" in report for name in ("sweeper", *WORKERS))
    assert [line for line in report.splitlines() if line[:2] != "ok" and "GB" not in line] == []


def unknown_in(query, given):
    """The selectors in a query that no sample matches, by name and by the labels' values."""
    return [
        name + labels
        for name, labels in re.findall(r"((?:topline|process)_\w+)(\{.*?\})?", query)
        if not any(
            sample.name == name
            and set(re.findall(r"(\w+)[=!]", labels)) - {"job"} <= sample.labels.keys()
            and all(
                sample.labels[label] == value
                for label, value in re.findall(r'(queue|priority|outcome)="(.*?)"', labels)
            )
            for sample in given
        )
    ]


def test_alerts_and_dashboard_name_only_metrics_that_exist(site):
    text = metrics(site, REPLICAS[0])
    output("promtool", "check", "metrics", input=text)
    [group] = yaml.safe_load((MONITORING / "alerts.yml").read_text())["groups"]
    queries, given = QUERIES + [rule["expr"] for rule in group["rules"]], samples(text)
    assert [name for query in queries for name in unknown_in(query, given)] == []
    for wrong in (
        "topline_jobs",
        'topline_jobs_total{outcome="lost"}',
        'topline_database_up{a="b"}',
    ):
        assert unknown_in(wrong, given) == [wrong]


def test_prometheus_scrapes_with_a_key_and_has_data_for_every_panel(site, tmp_path):
    config = yaml.safe_load((MONITORING / "prometheus.yml").read_text())
    config |= {"global": {"scrape_interval": "1s"}, "rule_files": [str(MONITORING / "alerts.yml")]}
    [job], port = config["scrape_configs"], free_port()
    assert job.pop("dns_sd_configs") == [{"names": ["api"], "type": "A", "port": 8000}]
    job["static_configs"] = [{"targets": [f"{host}:{site.ports['api']}" for host in REPLICAS]}]
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    command = re.search("Made by: (.*)", (MONITORING / "prometheus.yml").read_text())[1]
    key = output(*command.split(), env=site.environment("api"))
    (tmp_path / job["authorization"]["credentials_file"]).write_text(key)
    options = "--config.file=prometheus.yml", "--storage.tsdb.path=data"
    options += (f"--web.listen-address=127.0.0.1:{port}",)

    def has_data(query):
        query = query.replace("$__rate_interval", "1m")
        answer = run("promtool", "query", "instant", f"http://127.0.0.1:{port}", query)
        return "=>" in answer.stdout

    with started("prometheus", *options, cwd=tmp_path, stderr=DEVNULL):
        wait_until(lambda: has_data("count(rate(topline_database_up[1m])) == 2"), 60, 1)
        assert [query for query in QUERIES if not has_data(query)] == []


def test_a_replica_drains_while_the_other_serves_on(site):
    """The melody worker is paused, so that the song is awaited for as long as the test likes."""
    melody, api = site.processes["melody", "127.0.0.1"], site.processes["api", REPLICAS[0]]
    melody.send_signal(signal.SIGSTOP)
    with site.admin() as admin, ThreadPoolExecutor(4) as pool:
        song = admin.post("/v1/songs", json=SHORT).headers["location"]
        direct = f"http://{REPLICAS[0]}:{site.ports['api']}"
        batch = admin.post("/v1/batches", json={"count": 2, "options": SHORT}).json()["id"]
        streams = [f"{direct}{song}/events", f"{direct}/v1/batches/{batch}/events"]
        cut_short = [pool.submit(admin.get, url, headers=WAIT) for url in (direct + song, *streams)]
        wait_until(lambda: waiting(site)[0] == 3)

        api.terminate()
        began = time.monotonic()
        wait_until(lambda: httpx.get(f"{direct}/readyz").status_code == 503, 2)
        assert admin.get(direct + song).status_code == 200
        while api.poll() is None:  # the proxy loses none of these
            assert admin.post("/v1/songs", json=SHORT).status_code == 202
            time.sleep(0.05)
        assert api.returncode == 0
        assert time.monotonic() - began < 11  # or the waits ran into the limit, and were cancelled
        waited, *streamed = (reply.result() for reply in cut_short)
        assert waited.json()["status"] in ("queued", "running")
        assert all("event: progress" in reply.text for reply in streamed)

        with admin.stream("GET", f"{song}/events") as stream:
            events = (line for line in stream.iter_lines() if line.startswith("event:"))
            assert next(events) == "event: progress"  # the proxy has not held it back
            melody.send_signal(signal.SIGCONT)
            assert list(events)[-1] == "event: end"
    site.start("api", REPLICAS[0])
    site.wait_until_healthy("api", REPLICAS[0])


def test_workers_stay_healthy_without_the_database_and_stop_cleanly(site):
    site.postgres.crash()
    names = "sweeper", *WORKERS
    for name in names:
        (site.folder / f"{name}.pulse").unlink()
    wait_until(lambda: all(site.healthy(name) for name in names), 20, 0.5)
    assert not site.healthy("api", REPLICAS[1])
    for name in names:
        site.processes[name, "127.0.0.1"].terminate()
    assert [site.processes[name, "127.0.0.1"].wait(60) for name in names] == [0] * len(names)
