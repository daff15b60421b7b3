from pathlib import Path
from typing import Literal

import click

from topline.cli.services import database
from topline.cores import cores
from topline.errors import InputError, quoted
from topline.files import write_whole

_WORTH_A_PROCESS = 1500  # rounds; one takes as long to start as half of them take to play


@click.command(context_settings={"show_default": True})
@click.option("--trials", type=click.IntRange(2, 10_000), default=100)
@click.option("--rounds", type=click.IntRange(min=2), default=50)
@click.option(
    "--condition",
    "conditions",
    metavar="NAME",
    multiple=True,
    help="Automatic, Exploration, Intermediate, Exploitation, Adaptive and Random, unless you name "
    "some. Beta-0, Beta-0.16 and Beta-2.56 leave out the slider's least distance.",
)
@click.option("--chooser", type=click.Choice(["exact", "noisy"]), default="exact")
@click.option(
    "--ear",
    type=click.Choice(["soft-dtw", "point"]),
    default="soft-dtw",
    help="Whether the chooser compares melodies, or points of the space.",
)
@click.option("--dimensions", type=click.IntRange(2, 16), default=4)
@click.option("--corpus", help="Take the targets from its held-out songs, not from the space.")
@click.option("--split", type=click.Choice(["validation", "test"]), default="test")
@click.option(
    "-o", "--out", type=click.Path(file_okay=False, path_type=Path), default=Path("simulation")
)
def command(
    trials: int,
    rounds: int,
    conditions: tuple[str, ...],
    chooser: str,
    ear: str,
    dimensions: int,
    corpus: str | None,
    split: Literal["validation", "test"],
    out: Path,
) -> None:
    """Run the second paper's experiment, in which a simulated user searches for a melody.

    Writes its Figures 3 and 4 and a table of every round, and prints what they show.
    """
    from topline.music.search import MAX_ROUNDS

    if rounds > MAX_ROUNDS:
        raise InputError("rounds", f"a search has at most {MAX_ROUNDS}")
    from tqdm import tqdm

    from topline.preference.grid import phrases
    from topline.preference.optimiser import shipped_optimiser
    from topline.preference.simulation import methods, report, trial
    from topline.preference.space import Frame
    from topline.preference.training import hooks

    known = methods.CONDITIONS | methods.BETA_ALONE
    names = [name.strip().capitalize() for name in conditions] or list(methods.CONDITIONS)
    for name in names:
        if name not in known:
            raise InputError("condition", f"{quoted(name)} is not one of {', '.join(known)}")
    real = None
    if corpus:
        from topline.store.corpora import songs_of

        with database().read() as connection:
            real = hooks(phrases(member.song for member in songs_of(connection, corpus, [split])))
        if not len(real):
            raise InputError("corpus", f"its {split} songs hold no singable two bars in 4/4")
    out.mkdir(parents=True, exist_ok=True)

    optimiser = shipped_optimiser(Frame(dimensions))
    user = trial.Chooser(trial.NOISY * (chooser == "noisy"), trial.EARS[ear])
    seeds = trial.seeds_of(split, trials)
    processes = cores(len(names) * trials * rounds // _WORTH_A_PROCESS)
    courses = {
        name: trial.play_many(
            optimiser, known[name], user, tqdm(seeds, name, disable=None), rounds, real, processes
        )
        for name in names
    }
    write_whole(out / "figure-3.png", report.residuals_figure(courses, ear))
    write_whole(out / "figure-4.png", report.variety_figure(courses))
    write_whole(out / "rounds.csv", report.table(courses))
    click.echo(report.summary(courses))
