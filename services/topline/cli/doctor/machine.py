"""What this machine must have for the work: room, models, sounds and a device."""

import os
import shutil

from topline.cli.doctor.finding import Finding, Findings
from topline.export.installed import default_soundfont
from topline.music.request import DEFAULT_MODEL
from topline.settings import Settings
from topline.store.shipped import shipped_cards, shipped_model, version_of

_GB = 10**9


def disk(settings: Settings) -> Findings:
    home = settings.home.expanduser().absolute()
    nearest = next(folder for folder in (home, *home.parents) if os.access(folder, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        yield Finding("fault", f"{home} cannot be written", "set TOPLINE_HOME to a folder of yours")
        return
    free = shutil.disk_usage(nearest).free
    seen = f"{free / _GB:,.1f} GB free for {home}"
    if free >= 2 * _GB:
        yield Finding("ok", seen)
    else:
        mend = "make room, lower TOPLINE_AUDIO_CACHE_MB, or set TOPLINE_KEEP_DAYS"
        yield Finding("warning" if free >= _GB / 5 else "fault", seen, mend)


def models(_settings: Settings) -> Findings:
    try:
        cards = shipped_cards()
        weights = {name: shipped_model(card).weights for name, card in cards.items()}
    except (OSError, ValueError) as error:
        yield Finding("fault", f"a model cannot be read: {error}", "install Topline again")
        return
    sound = {name for name, card in cards.items() if version_of(weights[name]) == card.version}
    if damaged := sorted({DEFAULT_MODEL, *cards} - sound):
        yield Finding("fault", f"damaged: {', '.join(damaged)}", "install Topline again")
    else:
        yield Finding("ok", ", ".join(card.reference for card in cards.values()))


def soundfont(settings: Settings) -> Findings:
    from topline.export.audio.soundfont import read_zones

    path = settings.soundfont or default_soundfont()
    for is_drum in (False, True):
        read_zones(path, 0, is_drum)
    yield Finding("ok", path.name)


def device(settings: Settings) -> Findings:
    if settings.device == "cpu":  # importing torch would take longer than all the rest
        yield Finding("ok", "cpu")
    else:
        from topline.melody.models import choose_device

        yield Finding("ok", str(choose_device(settings.device)))
