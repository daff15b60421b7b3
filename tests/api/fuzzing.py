"""A caller who owns one of everything, and requests made from the OpenAPI document."""

import json
from itertools import product
from urllib.parse import quote

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.specs.openapi import checks

from tests.api.test_studies import TINY
from tests.stack import wait_until
from topline.api.schemas import SONG
from topline.store.schema import new_id

CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
TOKEN = "X-Participant-Token"
# Postgres holds no NUL, UTF-8 no half of a surrogate pair, and neither database such numbers.
AWKWARD = ("a\0", "\ud800", 2**63, -(10**400))
schemathesis.serializer.alias("application/toml", "text/plain")


class Caller:
    """`known` gives each parameter a value that names something real."""

    def __init__(self, url, secret=None):
        self.url, self.http = url, requests.Session()
        self.http.trust_env = False
        self.http.headers.update({"Authorization": f"Bearer {secret}"} if secret else {})
        self.http.cookies.set("topline_visitor", new_id())
        self.known = {"step": 0, "side": 0, "style": "pop", "table": "answers"}
        self.known |= {"reference": "topline", "corpus": "sketches"}

    def post(self, path, **parts):
        reply = self.http.post(self.url + path, headers={"Prefer": "wait=60"}, **parts)
        assert reply.ok, reply.text
        return reply.json()["id"] if reply.content else None

    def set_up_host(self):
        files = {"files": ("tune.json", json.dumps(SONG | {"tempo": 120}))}
        ingestion = self.post("/v1/corpora/sketches/ingestions", files=files)
        self.post("/v1/game/songs", json={"corpus": "sketches", "clips": {"seconds": 2}})
        study = self.post("/v1/studies", data=TINY)
        wait_until(lambda: self.http.post(f"{self.url}/v1/studies/{study}/open").ok)
        wait_until(lambda: self.http.get(f"{self.url}/v1/game").json()["available"])
        return {
            "ingestion": ingestion,
            "study_id": study,
            # It fails at once, since the corpus has one song.
            "training": self.post("/v1/models", json={"name": "mine", "corpora": ["sketches"]}),
            "round_id": self.post("/v1/game/rounds"),
            "key_id": self.post("/v1/keys", json={"name": "spare"}),
        }

    def set_up(self, hosted):
        arrival = {"study": hosted["study_id"], "token": new_id()}
        self.known |= hosted | {
            "song_id": self.post("/v1/songs/edit", json={"song": SONG}),
            "score_id": self.post("/v1/scores", json={"song": SONG}),
            "batch_id": self.post("/v1/batches", json={"songs": [{"form": "verse:2"}]}),
            "search_id": self.post("/v1/searches", json={}),
            TOKEN: self.http.post(f"{self.url}/v1/participation", json=arrival).json()["token"],
        }
        return self

    def places(self, operation):
        """The real values of its path's parameters, and of its headers."""
        known = self.known | {"ending": "csv" if "history" in operation.path else "mid"}
        names = {"corpora": "tune", "sounds": "drums", "studies": "models"}
        known["name"] = next(
            (names[part] for part in operation.path.split("/") if part in names), ""
        )
        path = {p.name: known[p.name] for p in operation.path_parameters}
        return path, {p.name: known[TOKEN] for p in operation.headers if p.name == TOKEN}

    def send(self, case, real=True):
        """Check the answer against the document. `real` puts known values in the case's place."""
        path, headers = self.places(case.operation) if real else (case.path_parameters, {})
        given = {k: v for k, v in case.headers.items() if k != "Authorization"}
        case = case.operation.Case(
            path_parameters=path,
            headers=given | headers,
            query=case.query,
            body=case.body,
            media_type=case.media_type,
        )
        reply = case.call(self.url, self.http, timeout=120)
        case.validate_response(reply, CHECKS)
        return reply

    def send_awkward(self, operation):
        """Each parameter and each field in turn takes each awkward value. Yields the answers."""
        path, headers = self.places(operation)
        body = example_of(operation, "application/json")
        if body and "study" in body:
            body = body | {"study": self.known["study_id"]}

        def send(path=path, query="", body=body):
            url = self.url + operation.path.format(**path) + query
            return self.http.request(operation.method, url, headers=headers, json=body, timeout=120)

        for value in AWKWARD:
            typed = quote(str(value), errors="surrogatepass")
            yield from (send(path=path | {name: typed}) for name in path)
            yield from (send(query=f"?{p.name}={typed}") for p in operation.query)
            if body is not None:
                yield from (send(body=changed) for changed in _with(body, value))
                others = _fields_of(operation) - body.keys()
                for name, wrong in product(sorted(others), (value, [value])):
                    yield send(body=body | {name: wrong})


def _with(body, value):
    """Each copy of a JSON value with one leaf, or one name, swapped for `value`."""
    if isinstance(body, dict):
        for name, inner in body.items():
            yield from (body | {name: changed} for changed in _with(inner, value))
        if isinstance(value, str):
            yield body | {value: "a"}
    elif isinstance(body, list):
        yield from ([changed, *body[1:]] for changed in _with(body[0], value))
    elif isinstance(body, str) == isinstance(value, str):
        yield value


def content_of(operation):
    return operation.definition.raw.get("requestBody", {}).get("content", {})


def example_of(operation, media_type):
    content = content_of(operation).get(media_type)
    return content and (content.get("example") or content["schema"]["examples"][0])


def _fields_of(operation):
    schema = content_of(operation)["application/json"]["schema"]
    name = schema.get("anyOf", [schema])[0].get("$ref", "").rpartition("/")[2]
    return (
        operation.schema.raw_schema["components"]["schemas"]
        .get(name, {})
        .get("properties", {})
        .keys()
    )


def generated_cases(operation, count):
    """Half of them break the schema on purpose. The profile in conftest.py seeds them."""
    cases = []
    modes = schemathesis.GenerationMode

    @settings(max_examples=count, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy(modes.POSITIVE) | operation.as_strategy(modes.NEGATIVE))
    def collect(case):
        cases.append(case)

    collect()
    return cases
