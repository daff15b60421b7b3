"""The Celery app, and announcing queues through it without ever making a request wait."""

import logging
import socket
import threading
import time

from celery import Celery

from topline.settings import Settings

LOOK = "topline.look"  # the only task; its argument is the queue to look at
_MOST_UNREAD = 16  # messages in a queue; more would only fill Redis while the workers are busy
_RESTING = 0.05  # seconds before a queue that was found so full is looked at again
_PROBING = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3}  # not every system has all
_REDIS = {
    "socket_timeout": 1,
    "socket_connect_timeout": 1,
    "max_retries": 0,
    # A message may be lost anyway. And after an acknowledgement that timed out, a worker would
    # count its one message as held for ever, and take no other.
    "ack_emulation": False,
    # A worker only listens, so nothing else tells it that Redis's machine has vanished.
    "socket_keepalive": True,
    "socket_keepalive_options": {
        getattr(socket, name): value for name, value in _PROBING.items() if hasattr(socket, name)
    },
}
log = logging.getLogger(__name__)


def celery_app(settings: Settings) -> Celery:
    app = Celery(
        "topline", broker=settings.broker_url or "memory://localhost/", set_as_current=False
    )
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,  # the sweeper announces again
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_connection_timeout=1,
        broker_transport_options=(
            {"polling_interval": 0.005}  # memory:// would look once a second
            if settings.embedded
            else _REDIS
        ),
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_prefetch_multiplier=1,  # leave other messages to other workers
    )
    return app


class Announcer:
    """Publishes from a thread of its own. Calls made meanwhile for one queue become one message."""

    def __init__(self, settings: Settings) -> None:
        self._app = celery_app(settings)
        self._queues: set[str] = set()
        self._changed = threading.Condition()
        threading.Thread(target=self._publish, name="announcer", daemon=True).start()

    def __call__(self, queue: str) -> None:
        with self._changed:
            self._queues.add(queue)
            self._changed.notify()

    def _publish(self) -> None:
        resting: dict[str, float] = {}  # until when
        while True:
            with self._changed:
                while not (
                    due := [q for q in self._queues if resting.get(q, 0) <= time.monotonic()]
                ):
                    self._changed.wait(_RESTING if self._queues else None)
                self._queues.difference_update(due)
            for queue in due:
                if not self._sent(queue):
                    resting[queue] = time.monotonic() + _RESTING

    def _sent(self, queue: str) -> bool:
        try:
            with self._app.producer_or_acquire() as producer:
                if producer.channel.queue_declare(queue).message_count < _MOST_UNREAD:
                    self._app.send_task(LOOK, (queue,), queue=queue, producer=producer)
                    return True
        except Exception as error:  # each broker has its own errors, and none is fatal here
            log.warning("could not announce %s: %s", queue, error)
        return False
