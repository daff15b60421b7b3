"""`make chaos`: one fault after another under traffic, and an audit of what was promised."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

import httpx

from benchmarks import chaos_faults as faults
from benchmarks.chaos_clients import STUDY, Clients, Visit
from benchmarks.chaos_ledger import audit, open_ledger
from benchmarks.chaos_site import Site
from benchmarks.study_crowd import open_study
from tests.stack import TOPLINE
from topline.cli.services import WORKERS
from topline.jobs.stage import MOST_ATTEMPTS
from topline.settings import Settings
from topline.store.database import open_database

_DOUBLED = "structure"  # it starts fastest, and the bad job kills it four times
Fault = Callable[[], AbstractContextManager[None]]


def chaos(folder: Path, requests: int, kills: Sequence[Sequence[str]], pace: float) -> list[str]:
    """Returns what went wrong.

    Each of `kills` names workers that die in one stretch of traffic, which lasts `pace` seconds.
    """
    killed = [name for names in kills for name in names]
    workers = [name for name in WORKERS if name in killed or name not in ("study", "train")]
    with (
        Site(folder, workers, _DOUBLED) as site,
        httpx.Client(base_url=site.url, timeout=90) as http,
    ):
        db = open_database(Settings(home=folder, database_url=site.database))
        study = open_study(db, STUDY)
        db.engine.dispose()
        open_ledger(site.database)
        site.start()
        site.wait_until_whole()
        clients = Clients(http, site.secret, study)
        plan = _plan(site, clients, kills)
        print(f"{'Fault':<32}{'Requests':>9}{'Sent again':>12}{'All ended after':>17}")
        for number, (name, fault, extras) in enumerate(plan):
            before, repeated = len(clients.acknowledged), len(clients.repeated)
            visits = clients.crowd((requests - before) // (len(plan) - number), *extras)
            started = time.monotonic()
            with fault():
                _send(visits, pace)
                clients.collect()
                seconds = time.monotonic() - started
            site.wait_until_whole()
            counts = len(clients.acknowledged) - before, len(clients.repeated) - repeated
            print(f"{name:<32}{counts[0]:>9}{counts[1]:>12}{seconds:>15.1f} s", flush=True)
        kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(clients.acknowledged).most_common())
        print(f"Acknowledged: {len(clients.acknowledged):,} requests ({kinds})")
        print(f"Promised: {len(clients.promised):,} results")
        wrong = clients.faults + audit(site.database, clients.promised)
        planned = Counter([*killed, "api", "sweeper", "redis", *[_DOUBLED] * MOST_ATTEMPTS])
        if site.deaths != planned:
            wrong.append(f"these processes ended: {dict(site.deaths)}, not {dict(planned)}")
        if workers == WORKERS:
            doctor = subprocess.run([TOPLINE, "doctor"], env=site.environment, capture_output=True)
            wrong += [doctor.stdout.decode()] if doctor.returncode else []
    return wrong


def _plan(
    site: Site, clients: Clients, kills: Sequence[Sequence[str]]
) -> list[tuple[str, Fault, list[Visit]]]:
    """Each fault, with any request that it needs beyond the usual mix."""
    work: dict[str, Visit] = {"study": clients.report, "train": clients.train}
    return [
        *(
            (
                f"kill -9 {', '.join(names)} at work",
                partial(faults.kill_at_work, site, names),
                [work[name] for name in names if name in work],
            )
            for names in kills
        ),
        ("kill -9 the API", partial(faults.kill, site, "api"), []),
        ("kill -9 the sweeper", partial(faults.kill, site, "sweeper"), []),
        ("flush Redis", partial(faults.flush_redis, site), []),
        ("freeze Redis", partial(faults.freeze_redis, site), []),
        ("kill -9 Redis", partial(faults.kill, site, "redis"), []),
        ("crash and restart Postgres", partial(faults.crash_postgres, site), []),
        ("deliver messages twice", partial(faults.deliver_twice, site), []),
        ("a worker outlives its lease", partial(faults.outlive_lease, site, _DOUBLED), []),
        ("a job kills its worker", nullcontext, [partial(clients.batch, poisoned=True)]),
    ]


def _send(visits: Sequence[Visit], seconds: float) -> None:
    with ThreadPoolExecutor(len(visits)) as pool:
        under_way = []
        for visit in visits:
            under_way.append(pool.submit(visit))
            time.sleep(seconds / len(visits))
    for future in under_way:
        future.result()


if __name__ == "__main__":
    logs = Path(tempfile.mkdtemp(prefix="topline-chaos-"))
    print(f"The services' logs are in {logs}, and stay there if anything goes wrong.", flush=True)
    if found := chaos(logs, 2000, [[name] for name in WORKERS], pace=4):
        sys.exit("\n".join(["FAILED", *found]))
    print("Each was written exactly once, the bad job failed alone, and nothing needed a hand.")
    shutil.rmtree(logs)
