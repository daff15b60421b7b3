"""Against a key server on loopback, in Prolific's place."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.stack import free_port
from tests.study.host import PROLIFIC, prolific, small

KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


class Keys(BaseHTTPRequestHandler):
    def do_GET(self):
        public = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": [public | {"kid": "one"}]}).encode())


@pytest.fixture
def keys_url():
    with HTTPServer(("127.0.0.1", 0), Keys) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/jwks.json"
        server.shutdown()


def signing(host, keys_url):
    return host.open(small(extra=f'{PROLIFIC}signed_links = true\nkeys_url = "{keys_url}"'))


def link(host, key=KEY, algorithm="RS256", kid="one", **changes):
    audience = f"http://127.0.0.1/study/{host.study}?PROLIFIC_PID=x"
    claims = {"exp": time.time() + 120, "aud": audience, "prolific": prolific("ann")} | changes
    claims = {name: value for name, value in claims.items() if value}
    return prolific("ann") | {"prolific_token": jwt.encode(claims, key, algorithm, {"kid": kid})}


def test_only_a_fresh_link_signed_for_this_person_and_study_gets_in(host, keys_url):
    signing(host, keys_url)
    refused = [
        prolific("ann"),
        link(host, OTHER_KEY),
        link(host, None, "none"),
        link(host, kid="two"),
        link(host, exp=time.time() - 60),
        link(host, exp=None),
        link(host, aud="http://127.0.0.1/study/another"),
        link(host, prolific=prolific("bob")),
        link(host, prolific=None),
    ]
    assert [host.arrive(bad).status_code for bad in refused] == [403] * len(refused)
    assert host.summary()["people"]["live"] == 0
    person = host.join(link(host)).go_on("trial")
    assert host.join(link(host, exp=time.time() - 60)).screen == person.screen


def test_while_the_keys_are_away_people_are_asked_to_try_again(host):
    signing(host, f"http://127.0.0.1:{free_port()}/jwks.json")
    reply = host.arrive(link(host))
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "2")
