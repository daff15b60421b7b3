import pytest
from playwright.sync_api import expect

from tests.browser.checks import AXE
from tests.browser.chromium import HERE, NARROW, WIDE, chromium, chromium_program, visit

expect.set_options(timeout=60_000)


def pytest_collection_modifyitems(items):
    for item in items:
        if HERE in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def node_packages():
    if not AXE.exists():
        pytest.skip("needs Node (apt install npm), then: npm --prefix tests/browser ci")


@pytest.fixture(scope="module")
def browser(node_packages):
    """Not for the whole session: Playwright's event loop would stop other tests' from running."""
    if not chromium_program():
        pytest.skip("needs Chromium on the PATH: apt install chromium")
    with chromium() as running:
        yield running


@pytest.fixture(params=[WIDE, NARROW])
def width(request):
    """A test that needs only one sets it with `pytest.mark.parametrize`."""
    return request.param


@pytest.fixture
def console():
    """Errors and warnings. A test that provokes some checks them and clears the list."""
    messages = []
    yield messages
    assert messages == []


@pytest.fixture
def page(browser, embedded, width, console):
    with visit(browser, embedded.url, width) as tab:
        tab.on("pageerror", lambda error: console.append(error.stack))
        tab.on("console", lambda m: m.type in ("error", "warning") and console.append(m.text))
        yield tab
