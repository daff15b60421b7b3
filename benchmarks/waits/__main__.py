import secrets
from pathlib import Path

import click

from benchmarks.waits.running import PARTS, measure
from benchmarks.waits.table import as_markdown, as_text, into_page


@click.command(epilog=f"Parts: {', '.join(PARTS)}.")
@click.argument("parts", nargs=-1)
@click.option("--seed", default=lambda: secrets.randbelow(10**6), type=int, help="Of the inputs.")
@click.option(
    "--page",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Markdown page whose last table this one replaces.",
)
def main(parts: tuple[str, ...], seed: int, page: Path | None) -> None:
    """Time the parts whose names hold any of PARTS, such as `commands` or `studies`, or all."""
    chosen = [name for name in PARTS if not parts or any(part in name for part in parts)]
    if not chosen:
        raise click.UsageError(f"the parts are {', '.join(PARTS)}")
    timings = measure(chosen, seed)
    click.echo("\n".join([f"inputs from seed {seed}", *as_text(timings)]))
    if page:
        page.write_text(into_page(page.read_text("utf-8"), as_markdown(timings)), "utf-8")


if __name__ == "__main__":  # the process that runs warm commands imports this module too
    main()
