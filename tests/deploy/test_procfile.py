from contextlib import suppress
from subprocess import PIPE

import httpx
import psycopg

from tests.deploy.files import ROOT, started
from tests.stack import free_port, new_database, wait_until


def test_honcho_starts_and_stops_the_api_and_the_sweeper(postgres, tmp_path):
    procfile, port = tmp_path / "Procfile", free_port()
    procfile.write_text((ROOT / "deploy/Procfile").read_text().replace("0.0.0.0", "127.0.0.1"))
    env = {
        "TOPLINE_DATABASE_URL": new_database(postgres),
        "TOPLINE_BROKER_URL": f"redis://127.0.0.1:{free_port()}/0",
        "TOPLINE_ADMIN_SECRET": "0123456789abcdef",
    }

    def both_run():
        sweeper = "SELECT 1 FROM pg_stat_activity WHERE application_name LIKE 'topline sweeper %'"
        with suppress(httpx.TransportError), psycopg.connect(env["TOPLINE_DATABASE_URL"]) as db:
            ready = httpx.get(f"http://127.0.0.1:{port}/readyz").is_success
            return ready and db.execute(f"{sweeper} AND datname = current_database()").fetchone()

    command = "honcho", "start", "--port", port, "web", "sweeper"
    with started(*command, env=env, cwd=tmp_path, stdout=PIPE) as honcho:
        try:
            wait_until(both_run, pause=0.3)
        finally:
            honcho.terminate()
            log = honcho.communicate(timeout=30)[0]
    assert "web.1 stopped" in log
    assert "sweeper.1 stopped" in log
