import click

from topline.cli.services import database
from topline.errors import counted


@click.command()
@click.argument("name")
@click.option("--corpus", "corpora", multiple=True, required=True, help="The first sets the style.")
@click.option("--base", metavar="MODEL", help="The model to fine-tune.  [default: topline]")
@click.option("--architecture", metavar="topline|word-lstm|gan", help="Train from nothing instead.")
@click.option("--teacher", "teachers", metavar="MODEL", multiple=True, help="A model to distil.")
@click.option("--epochs", metavar="N")
@click.option("--rehearsals", metavar="N", help="Rounds of tuning the sampler; needs 200 songs.")
@click.option("--batch", metavar="N")
@click.option("--seed", metavar="N")
@click.option("--range", help="For word-lstm's range regulariser.  [default: C4-C5]")
@click.option("--range-weight", metavar="MU", help="The regulariser's weight.  [default: 0.0001]")
def command(**asked: object) -> None:
    """Train a melody model called NAME on your corpora.

    If it is interrupted, the same command goes on from the last whole epoch.
    """
    from topline.music.request import parse_options
    from topline.music.training import Training
    from topline.store.models import add_model
    from topline.store.trainings import check_training

    options, db = parse_options(Training, asked), database()
    with db.read() as connection:
        check_training(connection, options)

    from topline.ingest.datasets import DATASETS
    from topline.melody.training_tasks import trained

    model = trained(db, options, {name: dataset.credit for name, dataset in DATASETS.items()})
    with db.write() as connection:
        add_model(connection, model)
    card = model.card
    measure, unit = (
        ("nats", "nats a note") if "nats" in card.metrics else ("distance", "in distance")
    )
    click.echo(
        f"{card.reference}: {card.metrics[f'{measure}_before']:.2f} to {card.metrics[measure]:.2f} "
        f"{unit} on {counted(card.training['validation_songs'], 'validation song')}, at epoch "
        f"{card.training['best_epoch']}. Use it with --model {card.name}."
    )
