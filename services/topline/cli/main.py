"""The entry point: finds the commands, and turns a user's mistake into one line."""

import atexit
import gc
import os
import pkgutil
import sys
from importlib import import_module

import click

from topline.cli import commands
from topline.errors import InputError


class _Commands(click.Group):
    def _modules(self) -> dict[str, str]:
        names = (found.name for found in pkgutil.iter_modules(commands.__path__))
        return {name.rstrip("_"): f"{commands.__name__}.{name}" for name in names}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules().get(cmd_name)
        return import_module(module).command if module else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="topline")
def topline() -> None:
    """Write pop songs, find the melody you have in mind, and test them on listeners."""


def main(arguments: list[str] | None = None) -> int:
    """Without `arguments`, this is the process's one command, and they are the command line's."""
    if arguments is None:
        tune_process()
    try:
        return int(topline.main(arguments, "topline", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        return _refuse(error.format_message())
    except click.Abort:
        return 130
    except InputError as error:
        return _refuse(str(error))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def tune_process() -> None:
    # Imports make a million objects and no garbage. Searching them as they come, and again on the
    # way out, would take a third of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's products are too small to share
    # Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise it would
    # fetch fresh pages for each piece of audio, which is a quarter of an MP3's time.
    bytes(16 << 20)


def _refuse(message: str) -> int:
    print("topline:", *message.splitlines(), file=sys.stderr)
    return 2
