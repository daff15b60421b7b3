"""How a recruiter's people arrive and leave: ids in the link, then a code or a redirect."""

import re
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from topline.errors import InputError
from topline.study.design import Recruiting
from topline.study.refusals import ForbiddenError, UnavailableError

if TYPE_CHECKING:
    from jwt import PyJWKClient

_PROLIFIC_IDS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc={code}"
_CLOCK_SKEW = 30  # seconds


class Identity(NamedTuple):
    recruiter_id: str | None = None
    submission_id: str | None = None


def link_query(recruiting: Recruiting) -> str:
    """What follows a study's address in the link that is given to the recruiter."""
    if recruiting.recruiter == "prolific":
        return "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in _PROLIFIC_IDS)
    if recruiting.recruiter == "link":
        return ""
    query = f"?{quote(recruiting.id_parameter)}={{participant}}"
    submission = recruiting.submission_parameter
    return f"{query}&{quote(submission)}={{submission}}" if submission else query


def identify(recruiting: Recruiting, query: Mapping[str, str]) -> Identity:
    if recruiting.recruiter == "link":
        return Identity()
    names = recruiting.id_parameter, recruiting.submission_parameter
    if recruiting.recruiter == "prolific":
        names = "PROLIFIC_PID", "SESSION_ID"
    person, submission = (_id(query, name) if name else None for name in names)
    # A submission id that merely repeats the participant's id proves nothing more.
    return Identity(person, submission if submission != person else None)


def _id(query: Mapping[str, str], name: str) -> str:
    value = query.get(name, "").strip()
    if not re.fullmatch(r"\w[\w.@:|+=/-]{0,199}", value):
        raise InputError(
            "link", f"the link lacks a valid {name}; open the study from your recruiter's page"
        )
    return value


def verify_link(recruiting: Recruiting, query: Mapping[str, str], address: str) -> None:
    """Check that Prolific signed this link, lately, for these ids and the study at `address`."""
    import jwt

    signed = query.get(recruiting.token_parameter, "")
    try:
        key = _keys(recruiting.keys_url).get_signing_key_from_jwt(signed)
        claims = jwt.decode(
            signed,
            key,
            ["RS256"],
            {"require": ["exp", "aud"], "verify_aud": False},
            leeway=_CLOCK_SKEW,
        )
    except jwt.PyJWKClientConnectionError:
        raise UnavailableError("link", "Prolific's keys cannot be fetched; try again") from None
    except jwt.PyJWTError as error:
        raise _unsigned(str(error).lower()) from None
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if (recruiting.audience or address) not in [str(aud).partition("?")[0] for aud in audiences]:
        raise _unsigned("it was made for another study")
    ids = claims.get("prolific")
    if not isinstance(ids, dict) or any(ids.get(name) != query.get(name) for name in _PROLIFIC_IDS):
        raise _unsigned("it was made for someone else")


def _unsigned(reason: str) -> ForbiddenError:
    return ForbiddenError(
        "link", f"the link's signature is not valid ({reason}); open the study again from Prolific"
    )


@cache
def _keys(url: str) -> "PyJWKClient":
    from jwt import PyJWKClient

    return PyJWKClient(url, timeout=5)


def way_out(recruiting: Recruiting, outcome: str, who: Identity) -> tuple[str | None, str | None]:
    """The code and the address to which someone leaves. Only a finisher learns the main ones."""
    finished = outcome in ("completed", "failed_attention")
    code = getattr(recruiting.codes, outcome, None) or (
        recruiting.codes.completed if finished else None
    )
    address = recruiting.redirect or (_PROLIFIC_EXIT if recruiting.recruiter == "prolific" else "")
    if not (finished or (code and "{code}" in address)):
        return code, None
    values = {"code": code, "participant": who.recruiter_id, "submission": who.submission_id}
    for name, value in values.items():
        address = address.replace(f"{{{name}}}", quote(value or "", safe=""))
    return code, address or None
