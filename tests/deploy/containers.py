"""Compose's services as processes on loopback, with the commands and settings of the file."""

import json
import socket
import ssl
import threading
from contextlib import ExitStack, suppress
from subprocess import DEVNULL

import httpx
import psycopg

from tests.deploy.files import ROOT, compose_project, moved, output, run, started
from tests.stack import Postgres, free_port, wait_until

REPLICAS = ("127.0.0.2", "127.0.0.3")  # of the API


class Containers(ExitStack):
    def __init__(self, folder, **settings):
        super().__init__()
        self.folder, self.processes = folder, {}
        edge = {"DOMAIN": "localhost", "PROXY_NETWORK": "127.0.0.1/32"}
        self.services = compose_project(folder, **edge, **settings)["services"]
        self.ports = {name: free_port() for name in ("api", "redis", "http", "https", "health")}

    def start_databases(self):
        service = self.services["postgres"]
        user, password = (service["environment"][f"POSTGRES_{x}"] for x in ("USER", "PASSWORD"))
        self.postgres = self.enter_context(Postgres(*service["command"][1:], password=password))
        self.libpq = {"PGHOST": "127.0.0.1", "PGPORT": str(self.postgres.port)}
        self.libpq |= {"PGPASSWORD": password, **service["environment"]}
        output("createdb", user, env=self.libpq)  # as the image does
        local = "--bind", "127.0.0.1", "--port", self.ports["redis"]
        self.enter_context(started(*self.services["redis"]["command"], *local, stdout=DEVNULL))

    def database(self):
        url = f"{self.postgres.url}/topline"
        return psycopg.connect(url, password=self.libpq["PGPASSWORD"], autocommit=True)

    def local(self, name, address="127.0.0.1"):
        """The service's description, with loopback addresses for the containers' names."""
        return moved(
            self.services[name],
            {
                "postgres:5432": f"127.0.0.1:{self.postgres.port}",
                "redis:6379": f"127.0.0.1:{self.ports['redis']}",
                "127.0.0.1:8000": f"{address}:{self.ports['api']}",
                '"0.0.0.0", "--port", "8000"': f'"{address}", "--port", "{self.ports["api"]}"',
                "/tmp/pulse": self.folder / f"{name}.pulse",
                "127.0.0.1:2020": f"127.0.0.1:{self.ports['health']}",
            },
        )

    def environment(self, name):
        return self.local(name)["environment"] | {"TOPLINE_HOME": str(self.folder / "home")}

    def start(self, name, address="127.0.0.1"):
        command, environment = self.local(name, address)["command"], self.environment(name)
        with (self.folder / f"{name}.log").open("a") as log:
            process = started("topline", *command, env=environment, stdout=log, stderr=log)
            self.processes[name, address] = self.enter_context(process)
        return self.processes[name, address]

    def healthy(self, name, address="127.0.0.1"):
        kind, *check = self.local(name, address)["healthcheck"]["test"]
        check = ["sh", "-c", *check] if kind == "CMD-SHELL" else check
        port = ["-p", self.ports["redis"]] if name == "redis" else []
        return run(check[0], *port, *check[1:], env=self.libpq).returncode == 0

    def wait_until_healthy(self, name, address="127.0.0.1"):
        process = self.processes[name, address]
        wait_until(lambda: process.poll() is not None or self.healthy(name, address), 300, 0.5)
        assert process.poll() is None, (self.folder / f"{name}.log").read_text()

    def start_proxy(self):
        """Caddy with the real file. Only its ports and its name server are changed."""
        caddyfile = (
            ROOT / self.services["proxy"]["volumes"][0]["source"].split(f"{self.folder}/")[1]
        )
        environment = self.services["proxy"]["environment"]
        environment |= {f"XDG_{kind}_HOME": str(self.folder) for kind in ("DATA", "CONFIG")}
        resolver = json.dumps({"addresses": [f"127.0.0.1:{self._start_name_server()}"]})
        config = moved(
            json.loads(output("caddy", "adapt", "--config", caddyfile, env=environment)),
            {
                '":443"': f'"127.0.0.1:{self.ports["https"]}"',
                "127.0.0.1:2020": f"127.0.0.1:{self.ports['health']}",
                '"port": "8000"': f'"port": "{self.ports["api"]}", "resolver": {resolver}',
            },
        )
        config["apps"]["http"] |= {f"{name}_port": self.ports[name] for name in ("http", "https")}
        (self.folder / "caddy.json").write_text(json.dumps(config))
        with (self.folder / "proxy.log").open("a") as log:
            command = "caddy", "run", "--config", self.folder / "caddy.json"
            process = started(*command, env=environment, stderr=log)
            self.processes["proxy", "127.0.0.1"] = self.enter_context(process)
        self.wait_until_healthy("proxy")
        wait_until(lambda: list(self.folder.glob("caddy/certificates/*/localhost/*.json")))

    def client(self, address="127.0.0.9", **headers):
        """Someone at `address`, who trusts only the certificate that Caddy has made."""
        trust = ssl.create_default_context(
            cafile=self.folder / "caddy/pki/authorities/local/root.crt"
        )
        return httpx.Client(
            base_url=f"https://localhost:{self.ports['https']}",
            transport=httpx.HTTPTransport(verify=trust, local_address=address),
            headers=headers,
            timeout=90,
        )

    def admin(self):
        secret = self.services["api"]["environment"]["TOPLINE_ADMIN_SECRET"]
        return self.client(Authorization=f"Bearer {secret}")

    def _start_name_server(self):
        """It stands in for Docker's, and knows only `api`."""
        server = self.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        server.bind(("127.0.0.1", 0))
        record = b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4"  # the name asked for, A, IN, no caching, 4 bytes

        def answer():
            with suppress(OSError):
                while True:
                    query, asker = server.recvfrom(512)
                    question = query[12 : query.index(0, 12) + 5]
                    found = REPLICAS if question == b"\3api\0\0\1\0\1" else ()
                    head = query[:2] + b"\x85\x80\0\1\0" + bytes([len(found)]) + bytes(4)
                    records = b"".join(record + socket.inet_aton(address) for address in found)
                    server.sendto(head + question + records, asker)

        threading.Thread(target=answer, daemon=True).start()
        return server.getsockname()[1]
