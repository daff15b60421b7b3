import click

from topline.cli import options
from topline.errors import InputError


@click.command()
@click.option("--key", help='"A minor", Bb, or just major or minor.')
@click.option("--tempo", metavar="BPM", help="30 to 300.")
@options.planning
@options.singing
@click.option("--count", type=click.IntRange(1, 1_000_000), default=1, help="With rising seeds.")
@options.output
def command(count: int, out: str, format_: str | None, **asked: str | None) -> None:
    """Write a new song: form, chords and melody."""
    from topline.cli.outputs import destinations, save
    from topline.cli.writer import write_songs
    from topline.music.request import MAX_SEED, Compose, parse_options

    request = parse_options(Compose, asked)
    seeds = range(request.seed, request.seed + count)
    if seeds[-1] > MAX_SEED:
        raise InputError("seed", f"with --count the seeds would pass {MAX_SEED}; start lower")
    targets = destinations(out, format_, [f"song-{seed}" for seed in seeds])
    orders = ((request.model_copy(update={"seed": seed}), None) for seed in seeds)
    for song, target in zip(write_songs(orders), targets, strict=True):
        save(song, *target)
    if count > 1:
        click.echo(f"Wrote {count} songs to {out}, with seeds {seeds[0]} to {seeds[-1]}.")
    else:
        minutes, seconds = divmod(round(song.seconds), 60)
        facts = f"{song.key}, {song.tempo} bpm, {minutes}:{seconds:02}, seed {request.seed}"
        click.echo(f"Wrote {targets[0][0]} ({facts}).")
