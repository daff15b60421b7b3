"""Run the named benchmarks, or all of them, on one thread."""

import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
for slowing in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # these would hold the baseline back
    os.environ.pop(slowing, None)

found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
for name in sys.argv[1:] or [name for name in found if not name.startswith("_")]:
    if run := getattr(import_module(f"benchmarks.{name}"), "run", None):
        print(f"\n{name}", flush=True)
        for figure in run():
            print(f"  {figure}", flush=True)
