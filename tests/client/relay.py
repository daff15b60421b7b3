"""A relay on loopback between a client and its server, which loses replies when told to."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import httpx


class _Passage(BaseRequestHandler):
    def handle(self):
        relay, cutting = self.server, None
        with socket.create_connection(relay.target) as server, suppress(ConnectionError):
            while True:
                source = select.select([self.request, server], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if source is server:
                    if cutting is not None and cutting in data:
                        relay.lost += 1
                        return
                    self.request.sendall(data)
                    continue
                if relay.doomed and data.startswith(relay.doomed[0]):
                    cutting, relay.doomed = relay.doomed[1], None
                server.sendall(data)


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Passage)
        self.target = "127.0.0.1", httpx.URL(url).port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.doomed, self.lost = None, 0

    def lose_reply_to(self, request, at=""):
        """The next request that starts so is carried out, and its reply is cut before `at`."""
        self.doomed = request.encode(), at.encode()


@contextmanager
def relay_to(url):
    with Relay(url) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        try:
            yield relay
        finally:
            relay.shutdown()
