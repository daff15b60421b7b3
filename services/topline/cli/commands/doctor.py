import click

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
def command() -> int:
    """Check the settings, the machine and the services, and say how to mend what is wrong.

    It changes nothing. The exit status is 1 if there is a fault, and 0 for mere warnings.
    """
    from topline.cli.doctor import examine

    faults = 0
    for topic, (level, seen, mend) in examine():
        click.echo(f"{click.style(f'{level:<8}', fg=_COLOURS[level])} {topic:<10} {seen}")
        if mend:
            click.echo(f"{'Mend:':>25} {mend}")
        faults += level == "fault"
    return 1 if faults else 0
