"""`topline worker melody`, noting in a file the CPU time that each batch spends in the sampler."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from topline.cli.main import main
from topline.melody.models import MelodyModel


def _timed(takes: Any, notes: Path) -> Any:
    def timed_takes(model: MelodyModel, briefs: Any, pause: Callable[[], None]) -> Any:
        began, paused = time.thread_time(), 0.0

        def timed_pause() -> None:
            nonlocal paused
            paused -= time.thread_time()
            pause()
            paused += time.thread_time()

        taken = takes(model, briefs, timed_pause)
        with notes.open("a") as file:
            print(time.thread_time() - began - paused, file=file)
        return taken

    return timed_takes


if __name__ == "__main__":
    MelodyModel.takes = _timed(MelodyModel.takes, Path(sys.argv[1]))  # type: ignore[method-assign]
    sys.exit(main(["worker", "melody"]))
