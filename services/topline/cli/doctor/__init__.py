"""The checks of `topline doctor`. Each yields findings, and none changes anything."""

from collections.abc import Iterator

from topline.cli.doctor import configuration, machine, services
from topline.cli.doctor.finding import Finding, fault_of
from topline.errors import InputError
from topline.settings import load_settings

_CHECKS = {
    "settings": configuration.names,
    "access": configuration.access,
    "broker": services.broker,
    "disk": machine.disk,
    "models": machine.models,
    "soundfont": machine.soundfont,
    "device": machine.device,
}


def examine() -> Iterator[tuple[str, Finding]]:
    """Each finding with its topic, as soon as it is made."""
    try:
        settings = load_settings()
    except InputError as error:
        yield "settings", fault_of(error)
        return
    yield from services.through_database(settings)
    for topic, check in _CHECKS.items():
        try:
            yield from ((topic, finding) for finding in check(settings))
        except InputError as error:
            yield topic, fault_of(error)
