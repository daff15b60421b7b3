import contextlib
import os
import signal

import click

from topline.cli.services import database, start_embedded
from topline.errors import InputError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option(
    "--drain",
    type=click.IntRange(0, 3600),
    default=0,
    metavar="SECONDS",
    help="On SIGTERM, fail /readyz and serve on for this long, so that a balancer can turn away.",
)
def command(port: int, host: str, drain: int) -> None:
    """Serve the studio and the API.

    The workers run in this process too, unless TOPLINE_BROKER_URL is set.
    """
    # Uvicorn raises the signal again once it has drained.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    import socket

    import uvicorn

    from topline.api.app import create_app
    from topline.api.gate import LOOPBACK
    from topline.api.server import DrainingServer
    from topline.jobs.worker import stop_threads
    from topline.logs import start_logging
    from topline.settings import load_settings

    start_logging(load_settings(), "api")
    db = database(announcing=True)
    if host not in LOOPBACK and not db.settings.hosted:
        raise InputError("host", "set TOPLINE_ADMIN_SECRET before listening beyond this machine")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError("port", f"{error.strerror}; choose another with --port") from None
    proxies = [str(network) for network in db.settings.trusted_proxies]
    app = create_app(db, exposed=host not in LOOPBACK or bool(proxies))
    if db.settings.embedded:
        start_embedded(db)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    click.echo(f"Topline is at {address} (the API is described at {address}/docs)")
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=proxies,
        timeout_lame_duck=drain,
        timeout_graceful_shutdown=10,
    )
    with contextlib.suppress(KeyboardInterrupt):
        DrainingServer(config).run([listener])
    if db.settings.embedded:
        with contextlib.suppress(KeyboardInterrupt):
            stop_threads(5)
        # Python's shutdown aborts if a worker thread is inside torch. Its jobs are safe as rows.
        os._exit(0)
