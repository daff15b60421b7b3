"""`topline worker SERVICE`, with a flaw: a job that mentions POISON kills the process."""

import dataclasses
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

POISON = "Poison pill"


def _main() -> int:
    from topline.cli import services
    from topline.cli.main import main
    from topline.jobs.rows import Job
    from topline.jobs.stage import Stage

    def flawed(stage: Stage[Any]) -> Stage[Any]:
        def work(jobs: Sequence[Job]) -> Sequence[Any]:
            if any(POISON in job.payload for job in jobs):
                os.kill(os.getpid(), signal.SIGKILL)
            return stage.work(jobs)

        return dataclasses.replace(stage, work=work)

    sound = services.stages_of
    services.stages_of = lambda worker, db: [flawed(stage) for stage in sound(worker, db)]
    return main()


if __name__ == "__main__":
    sys.exit(_main())
