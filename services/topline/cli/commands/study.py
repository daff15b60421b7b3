from pathlib import Path

import click

from topline.cli.services import database

_file = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
_study = click.argument("study")
_pilot = click.option("--pilot", is_flag=True, help="Use the pilots' answers instead.")
_open = click.option("--open", "open_", is_flag=True, help="Open it as soon as it is ready.")
_url = click.option(
    "--url",
    envvar="TOPLINE_URL",
    default="http://127.0.0.1:8000",
    show_default=True,
    help="Where participants reach the server.",
)


@click.group()
def command() -> None:
    """Test songs on listeners. STUDY is a study's id, or its first few characters."""


@command.command()
@click.argument("design", type=click.Choice(["turing", "paired", "tool"], case_sensitive=False))
@click.option("-o", "--out", type=click.Path(path_type=Path), help="[default: DESIGN.toml]")
def new(design: str, out: Path | None) -> None:
    """Write a study file to start from."""
    from topline.study.examples import example

    out = out or Path(f"{design}.toml")
    with out.open("x", encoding="utf-8") as file:
        file.write(example(design))
    click.echo(f"Wrote {out}. Edit it, then run `topline study check` on it.")


@command.command()
@_file
@click.option("--json", "as_json", is_flag=True)
def check(file: Path, as_json: bool) -> None:
    """Check a study file, and give its power and cost."""
    import msgspec

    from topline.cli.studies.files import read_study
    from topline.cli.studies.preparing import show_outlook
    from topline.study import outlook

    text, folders = read_study(file)
    with database().read() as connection:
        found = outlook.check(connection, text, folders).outlook
    if as_json:
        click.echo(msgspec.json.encode(found))
    else:
        show_outlook(found)


@command.command()
@_file
@_open
@_url
def create(file: Path, open_: bool, url: str) -> None:
    """Make a study and its clips. From then on, neither changes."""
    from topline.cli.studies.files import read_study
    from topline.cli.studies.preparing import create_study, hand_over

    db = database()
    hand_over(db, create_study(db, *read_study(file)), open_, url)


@command.command()
@click.argument("name", type=click.Choice(["models", "openewld"], case_sensitive=False))
@click.option("--server", default="https://github.com", help="A mirror to use in place of GitHub.")
@_url
@click.pass_context
def example(context: click.Context, name: str, server: str, url: str) -> None:
    """Make and open a ready study.

    `models` compares the two shipped models. `openewld` fetches OpenEWLD's lead sheets for a
    Turing test.
    """
    from topline.cli.commands.corpus import fetch
    from topline.cli.studies.preparing import create_study, hand_over
    from topline.store.corpora import corpus_sizes
    from topline.study import examples

    db = database()
    with db.read() as connection:
        corpora = corpus_sizes(connection)
    if name == "openewld" and name not in corpora:
        context.invoke(fetch, names=(name,), server=server)
    hand_over(db, create_study(db, examples.example(name), {}), True, url)


@command.command("list")
def list_() -> None:
    """Show each study and how far it has come."""
    from topline.store.studies import all_studies
    from topline.study.lifecycle import summary_of

    with database().read() as connection:
        summaries = [summary_of(connection, study) for study in all_studies(connection)]
    for s in summaries:
        people = f"{s.people['usable']}/{s.wanted} usable"
        click.echo(f"{s.id[:8]}  {s.design:<7} {s.state:<10} {people:<17} {s.title}")
    if not summaries:
        click.echo("There is no study yet. Try: topline study example models")


@command.command("open")
@_study
@_url
def open_command(study: str, url: str) -> None:
    """Admit participants, and show their link."""
    from topline.cli.studies.naming import study_meant
    from topline.cli.studies.preparing import hand_over

    db = database()
    with db.read() as connection:
        study_id = study_meant(connection, study).id
    hand_over(db, study_id, True, url)


@command.command()
@_study
def close(study: str) -> None:
    """Admit nobody new. Those who have begun may finish."""
    from topline.cli.studies.naming import study_meant
    from topline.study.lifecycle import close_study

    with database().write() as connection:
        close_study(connection, study_meant(connection, study).id)


@command.command()
@_study
@click.option(
    "-o",
    "--out",
    type=click.Path(path_type=Path),
    default="report.html",
    show_default=True,
    help="Ending in .html or .json.",
)
@_pilot
def report(study: str, out: Path, pilot: bool) -> None:
    """Write the report, as one file."""
    from topline.cli.studies.files import write_report
    from topline.cli.studies.naming import study_meant

    with database().read() as connection:
        write_report(connection, study_meant(connection, study), pilot, out)


@command.command()
@_study
@click.option(
    "-o", "--out", type=click.Path(file_okay=False, path_type=Path), required=True, metavar="FOLDER"
)
@click.option("--payments", is_flag=True, help="Write only the list for approving and paying.")
@_pilot
def export(study: str, out: Path, payments: bool, pilot: bool) -> None:
    """Write the study's tables as CSV, under pseudonyms."""
    from topline.cli.studies.files import write_tables
    from topline.cli.studies.naming import study_meant

    with database().read() as connection:
        write_tables(connection, study_meant(connection, study), pilot, payments, out)


@command.command()
@_study
@click.argument("participant")
def forget(study: str, participant: str) -> None:
    """Delete all that is stored about a participant, by pseudonym or recruiter's id."""
    from topline.cli.studies.naming import study_meant
    from topline.study import erasure

    with database().write() as connection:
        erasure.forget(connection, study_meant(connection, study).id, participant)


@command.command()
@_study
def delete(study: str) -> None:
    """Delete a study in which nobody but pilots has taken part."""
    from topline.cli.studies.naming import study_meant
    from topline.study.lifecycle import delete_study

    with database().write() as connection:
        delete_study(connection, study_meant(connection, study).id)
