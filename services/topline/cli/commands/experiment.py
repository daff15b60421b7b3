import pkgutil
from importlib import import_module
from pathlib import Path

import click

from topline.cli import experiments
from topline.cli.services import database

_MODULES = {
    found.name.rstrip("_").replace("_", "-"): f"{experiments.__name__}.{found.name}"
    for found in pkgutil.iter_modules(experiments.__path__)
    if not found.ispkg
}
_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(epilog=f"NAME is {', '.join(_MODULES)} or all.")
@click.argument(
    "names",
    nargs=-1,
    required=True,
    metavar="NAME...",
    type=click.Choice([*_MODULES, "all"], case_sensitive=False),
)
@click.option("--quick", is_flag=True, help="A small run, which only shows that it works.")
@click.option("--data", type=_FOLDER, help="Holds the POP909 download, for `tracks`.")
@click.option("-o", "--out", type=_FOLDER, default=Path("experiments"), show_default=True)
def command(names: tuple[str, ...], quick: bool, data: Path | None, out: Path) -> None:
    """Run the first paper's further experiments.

    Each prints its tables, and writes them to OUT/NAME with a figure and example songs.
    """
    from topline.cli.experiments.lab import frame
    from topline.melody.models import choose_device

    db = database()
    device = choose_device(db.settings.device)
    data = data.expanduser() if data else db.settings.folder("downloads")
    for name in _MODULES if "all" in names else dict.fromkeys(names):
        folder = out.expanduser() / name
        folder.mkdir(parents=True, exist_ok=True)
        setting = frame.Setting(db, device, quick, folder, data)
        outcome = import_module(_MODULES[name]).run(setting)
        frame.write(outcome, folder)
        click.echo("\n".join(frame.markdown(outcome.tables)))
        click.echo(f"{name}: the figure, results.csv and example songs are in {folder}\n")
