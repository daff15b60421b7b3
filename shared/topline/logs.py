"""Logs: one JSON object a line when deployed, each with the request that it serves."""

import logging
from contextvars import ContextVar

from pythonjsonlogger.msgspec import MsgspecFormatter

from topline.settings import Settings

# The API sets it, and job rows carry it on to the workers.
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


def start_logging(settings: Settings, service: str) -> None:
    handler = logging.StreamHandler()
    if settings.hosted or not settings.embedded:
        handler.addFilter(_name_the_request)
        names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
        handler.formatter = MsgspecFormatter(
            "%(levelname)s %(name)s %(message)s",
            rename_fields=names,
            static_fields={"service": service},
            timestamp="time",
        )
        logging.getLogger("topline").setLevel(settings.log_level)
    logging.basicConfig(
        format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[handler]
    )
    logging.captureWarnings(True)


def _name_the_request(record: logging.LogRecord) -> bool:
    if current := request_id.get():
        record.__dict__.setdefault("request_id", current)
    return True
