"""Every route against its own OpenAPI document, on both databases, as the admin and as a visitor.

FUZZ_EXAMPLES=100 makes the generated run a deep one.
"""

import os
from itertools import product

import pytest
import schemathesis
from schemathesis.errors import FailureGroup

from tests.api.fuzzing import Caller, content_of, example_of, generated_cases
from tests.stack import Stack, new_database
from topline.api.app import create_app
from topline.settings import Settings
from topline.store.database import Database

SECRET = "a long enough secret"
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "3"))
# These want a real study's id, a longer song, an unfinished one, or a participant further on.
NEED_MORE = {
    "POST /v1/game/songs",
    "POST /v1/songs/{song_id}/cancel",
    "POST /v1/participation",
    "GET /v1/participation/steps/{step}/sounds/{side}",
    "POST /v1/participation/steps/{step}/search",
    "POST /v1/participation/steps/{step}/answer",
    "POST /v1/studies/{study_id}/forget",
}


@pytest.fixture(scope="module")
def operations(tmp_path_factory):
    """What ends something comes last, so that the others find what they name."""
    db = Database(Settings(home=tmp_path_factory.mktemp("document"), database_url=None))
    schema = schemathesis.openapi.from_dict(create_app(db).openapi())
    found = [result.ok() for result in schema.get_all_operations()]
    return sorted(found, key=lambda o: (ends_something(o), -len(o.path) * ends_something(o)))


def ends_something(operation):
    return operation.method == "delete" or operation.path.endswith(("withdrawal", "close"))


@pytest.fixture(scope="module")
def generated(operations):
    return [case for operation in operations for case in generated_cases(operation, EXAMPLES)]


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def callers(request, tmp_path_factory):
    environment = {
        "TOPLINE_HOME": str(tmp_path_factory.mktemp("fuzzed")),
        "TOPLINE_ADMIN_SECRET": SECRET,
        "TOPLINE_VISITOR_REQUESTS_PER_MINUTE": "1000000",
        "TOPLINE_VISITOR_JOBS_PER_DAY": "1000000",
    }
    if request.param == "postgres":
        environment["TOPLINE_DATABASE_URL"] = new_database(request.getfixturevalue("postgres"))
    with Stack(environment) as stack:
        visitor, admin = Caller(stack.url), Caller(stack.url, SECRET)
        with visitor.http, admin.http:
            hosted = admin.set_up_host()
            yield visitor.set_up(hosted), admin.set_up(hosted)


def test_every_body_has_an_example_and_every_json_answer_a_schema(operations):
    for operation in operations:
        assert all(example_of(operation, kind) for kind in content_of(operation)), operation.label
        for answer in operation.definition.raw["responses"].values():
            content = answer.get("content", {})
            if list(content) == ["application/json"]:
                assert content["application/json"]["schema"].keys() - {"title"}, operation.label


def test_the_examples_are_accepted_and_the_answers_fit_their_schemas(callers, operations):
    refused = {}
    for operation in operations:
        if operation.label == "POST /v1/studies" or ends_something(operation):
            continue  # making a study takes long, and /check reads the same example
        case = operation.Case()
        for kind in content_of(operation):
            case = operation.Case(body=example_of(operation, kind), media_type=kind)
        if (reply := callers[1].send(case)).status_code >= 400:
            refused[operation.label] = reply.text
    assert refused.keys() == NEED_MORE, refused


def test_no_awkward_value_is_a_server_error(callers, operations):
    faults = [
        (reply.request.method, reply.request.path_url[:120], reply.request.body)
        for operation in operations
        for reply in callers[1].send_awkward(operation)
        if reply.status_code >= 500
    ]
    assert not faults, "\n".join(map(str, faults))


def test_no_generated_request_is_a_server_error_or_off_the_document(callers, generated):
    faults = {}
    for (number, case), caller in product(enumerate(generated), callers):
        try:
            caller.send(case, real=number % 3 > 0)
        except FailureGroup as failures:
            faults[case.operation.label] = failures.message
    assert not faults, "\n".join(faults.values())
