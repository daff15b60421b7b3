"""The people in a study, their places in its design, and their answers. No address is kept."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    Row,
    Select,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)

from topline.store.clips import clip_sets
from topline.store.database import upsert
from topline.store.schema import Moment, Serial, metadata
from topline.store.studies import studies

participants = Table(
    "study_participants",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("study_id", ForeignKey("studies.id", ondelete="CASCADE"), nullable=False),
    Column("pilot", Boolean, nullable=False),
    Column("token", Text, nullable=False, unique=True),
    Column("pseudonym", Text, nullable=False),
    Column("recruiter_id", Text),
    Column("submission_id", Text),
    Column("status", Text, nullable=False),
    Column("flags", Text, nullable=False),  # the exclusion rules that were broken, with commas
    Column("failed_checks", Integer, nullable=False),
    Column("place", Integer),
    Column("plan", Text, nullable=False),  # JSON: the steps
    Column("step", Integer, nullable=False),  # the next to answer
    Column("fetched", Integer, nullable=False),  # a bit for each of that step's sounds
    Column("search_id", Text),  # that step's search
    Column("started_at", Moment),  # when that step's first sound or its search was handed out
    Column("seen_at", Moment, nullable=False),
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("study_id", "recruiter_id"),
)
answers = Table(
    "study_answers",
    metadata,
    Column(
        "participant_id",
        Serial,
        ForeignKey("study_participants.id", ondelete="CASCADE"),
        primary_key=True,
    ),
    Column("step", Integer, primary_key=True),
    Column("given", Text, nullable=False),  # JSON, by question
    Column("seconds", Double, nullable=False),  # taken beyond the time needed to listen
)
places = Table(
    "study_places",
    metadata,
    Column("study_id", ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True),
    Column("pilot", Boolean, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("holder", Serial, ForeignKey("study_participants.id", ondelete="SET NULL"), index=True),
    Column("filled", Boolean, nullable=False),  # by a usable finisher
    Index("ix_study_places_filled", "study_id", "pilot", "filled"),
)
_BY_TOKEN = (
    select(participants, studies.c.file, clip_sets.c.songs)
    .select_from(participants.join(studies).join(clip_sets))
    .where(participants.c.token == bindparam("token"))
    .with_for_update(of=participants, key_share=True)
)
_UPDATE = update(participants).filter_by(id=bindparam("person")).returning(participants)
_ANSWER = insert(answers)
_PAGE = 500  # participants read at a time
_USABLE = (participants.c.status == "finished") & (participants.c.flags == "")


def add_participant(connection: Connection, **columns: Any) -> None:
    """Does nothing if the token or the recruiter's id is taken."""
    connection.execute(upsert(connection, participants).on_conflict_do_nothing(), columns)


def lock_participant(connection: Connection, token: str) -> Row[Any] | None:
    """With the study's file and songs. Another request for this person waits for the commit."""
    return connection.execute(_BY_TOKEN, {"token": token}).first()


def find_participant(connection: Connection, study_id: str, **match: str) -> Row[Any] | None:
    return connection.execute(select(participants).filter_by(study_id=study_id, **match)).first()


def update_participant(connection: Connection, person: Row[Any], **columns: Any) -> Row[Any]:
    return connection.execute(_UPDATE, {"person": person.id, **columns}).one()


def delete_participant(connection: Connection, person: int) -> None:
    connection.execute(delete(participants).filter_by(id=person))


def participants_of(
    connection: Connection, study_id: str, pilot: bool
) -> Iterator[tuple[Row[Any], list[Row[Any]]]]:
    """Each with their answers, in the order of pseudonyms, which hides that of arrival."""
    everyone = select(participants.c.id).filter_by(study_id=study_id, pilot=pilot)
    ids = connection.scalars(everyone.order_by(participants.c.pseudonym)).all()
    for at in range(0, len(ids), _PAGE):
        page = ids[at : at + _PAGE]
        query = select(participants).where(participants.c.id.in_(page))
        people = connection.execute(query.order_by(participants.c.pseudonym)).all()
        theirs = select(answers).where(answers.c.participant_id.in_(page)).order_by(answers.c.step)
        given = defaultdict(list)
        for answer in connection.execute(theirs):
            given[answer.participant_id].append(answer)
        # Answers that came between the two queries are left for the next reading.
        yield from ((p, [a for a in given[p.id] if a.step < p.step]) for p in people)


def headcount(connection: Connection, study_id: str) -> Sequence[Row[Any]]:
    """For each kind of participant: how many, the steps they have taken, and when last."""
    people = select(*participants.c["pilot", "status", "step", "seen_at"], _USABLE.label("usable"))
    each = people.where(participants.c.study_id == study_id).subquery()
    groups = each.c["pilot", "status", "usable"]
    totals = func.count().label("people"), func.sum(each.c.step), func.max(each.c.seen_at)
    query: Select[Any] = select(*[*groups, *totals])
    return connection.execute(query.group_by(*groups).order_by(*groups)).all()


def add_answer(connection: Connection, person: int, step: int, given: str, seconds: float) -> None:
    row = {"participant_id": person, "step": step, "given": given, "seconds": seconds}
    connection.execute(_ANSWER, row)


def answers_by(connection: Connection, person: int) -> Sequence[Row[Any]]:
    query = select(answers).filter_by(participant_id=person).order_by(answers.c.step)
    return connection.execute(query).all()


def delete_answers(connection: Connection, person: int) -> None:
    connection.execute(delete(answers).filter_by(participant_id=person))


def count_places(connection: Connection, study_id: str, pilot: bool, **match: bool) -> int:
    query = select(func.count()).select_from(places)
    return connection.execute(query.filter_by(study_id=study_id, pilot=pilot, **match)).scalar_one()


def unfilled_places(
    connection: Connection, study_id: str, pilot: bool
) -> list[tuple[int, datetime | None]]:
    """Each with the time at which its holder, if it has one, was last seen."""
    query = select(places.c.number, participants.c.seen_at).outerjoin_from(places, participants)
    query = query.where(places.c.study_id == study_id, places.c.pilot == pilot, ~places.c.filled)
    return [(number, seen_at) for number, seen_at in connection.execute(query)]


def hold_place(connection: Connection, person: Row[Any], number: int, filled: bool = False) -> None:
    """Make this person the holder, unless the place is filled."""
    key = {"study_id": person.study_id, "pilot": person.pilot, "number": number}
    held = {"holder": person.id, "filled": filled}
    row = upsert(connection, places).values(**key, **held)
    connection.execute(
        row.on_conflict_do_update(index_elements=list(key), set_=held, where=~places.c.filled)
    )


def free_place(connection: Connection, person: int) -> None:
    connection.execute(update(places).filter_by(holder=person).values(holder=None, filled=False))
