"""Asking for a report, telling whether the stored one is current, and binding it as one file."""

import hashlib
from html import escape
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row

from topline.jobs.rows import enqueue, unfinished
from topline.store.participants import headcount

QUEUE = "report"
STYLE = Path(__file__).with_name("templates") / "report.css"


def edition_of(connection: Connection, study: Row[Any], pilot: bool) -> str:
    """Changes whenever anything in the report could."""
    people = [tuple(group) for group in headcount(connection, study.id) if group.pilot == pilot]
    return hashlib.sha256(
        repr((people, study.opened_at, study.closed_at, study.digest)).encode()
    ).hexdigest()


def ask_for_report(connection: Connection, study_id: str, pilot: bool) -> str:
    """Returns the job's subject. One waiting job serves all who ask."""
    subject = f"{study_id}:{'pilot' if pilot else 'main'}"
    if unfinished(connection, [subject]).get(subject, True):
        enqueue(connection, QUEUE, subject)
    return subject


def as_one_file(title: str, article: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>{STYLE.read_text("utf-8")}</style>
<main>{article}</main>
</html>
"""
