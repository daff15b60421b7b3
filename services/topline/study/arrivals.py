"""Who gets in, and who is recognised on coming back."""

import secrets
from collections.abc import Mapping
from typing import Any

import msgspec
from sqlalchemy import Connection, Row

from topline.store.database import Database
from topline.store.participants import add_participant, count_places, find_participant
from topline.store.schema import new_id, now
from topline.study.design import parse_design
from topline.study.lifecycle import state_of, study_named
from topline.study.recruiters import Identity, identify, verify_link
from topline.study.refusals import ConflictError, ForbiddenError
from topline.study.steps import screening

_SHUT = {
    "preparing": "this study is not open yet; please come back later",
    "ready": "this study is not open yet; please come back later",
    "failed": "this study cannot be run",
    "closed": "this study has closed; thank you for your interest",
}


def arrive(db: Database, study_id: str, token: str, query: Mapping[str, str], address: str) -> str:
    """The token with which to go on: the browser's own, or that of the submission it resumes.

    The browser makes the token, so that asking again after a lost reply makes no second person.
    """
    with db.read() as connection:
        study = study_named(connection, study_id)
        design = parse_design(study.file)
        pilot = _is_pilot(study, query)
        who = Identity() if pilot else identify(design.recruiting, query)
        if known := _recognised(connection, study_id, token, who, pilot):
            return known
        if who.recruiter_id and find_participant(connection, study_id, token=token):
            token = new_id()  # someone else has taken part in this browser
        state = state_of(study)
        if state != "open" and not (pilot and study.songs):
            raise ConflictError("study", _SHUT[state])
        if (
            not pilot
            and count_places(connection, study_id, False, filled=True) >= design.participants
        ):
            raise ConflictError("study", "this study is full; thank you for your interest")
    if design.recruiting.signed_links and not pilot:
        verify_link(design.recruiting, query, address)
    with db.write() as connection:
        add_participant(
            connection,
            study_id=study_id,
            pilot=pilot,
            token=token,
            pseudonym=f"p{secrets.token_hex(6)}",
            **who._asdict(),
            status="live",
            flags="",
            failed_checks=0,
            plan=msgspec.json.encode(screening(design)).decode(),
            step=0,
            fetched=0,
            seen_at=now(),
            created_at=now(),
        )
        if known := _recognised(connection, study_id, token, who, pilot):
            return known
    raise ConflictError("token", "it belongs to another participation; send a new one")


def _is_pilot(study: Row[Any], query: Mapping[str, str]) -> bool:
    if "pilot" not in query:
        return False
    if not secrets.compare_digest(
        query["pilot"].encode(errors="replace"), study.pilot_key.encode()
    ):
        raise ForbiddenError("link", "this is not the study's pilot link; copy it again, whole")
    return True


def _recognised(
    connection: Connection, study_id: str, token: str, who: Identity, pilot: bool
) -> str | None:
    if not who.recruiter_id:
        person = find_participant(connection, study_id, token=token)
        return token if person and person.pilot == pilot else None
    person = find_participant(connection, study_id, recruiter_id=who.recruiter_id)
    if not person:
        return None
    proofs = (token, person.token), (who.submission_id, person.submission_id)
    if any(a and b and secrets.compare_digest(a.encode(), b.encode()) for a, b in proofs):
        return str(person.token)
    raise ConflictError(
        "link", "this id has already taken part; to go on, use the same link and browser as before"
    )
