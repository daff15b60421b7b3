import pytest

from topline.preference.optimiser import shipped_optimiser
from topline.preference.space import Frame


@pytest.fixture(scope="session")
def optimiser():
    return shipped_optimiser(Frame())
