import ast
from pathlib import Path

from benchmarks import waits
from benchmarks.waits.coverage import LEFT_OUT, everything, untimed
from benchmarks.waits.meter import Timing
from benchmarks.waits.table import as_markdown, into_page


def names_in_the_benchmark():
    files = [path for path in Path(waits.__file__).parent.glob("*.py") if path.stem != "coverage"]
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    return {str(node.value) for node in nodes if isinstance(node, ast.Constant)}


def test_every_command_and_route_is_timed_or_left_out_for_a_reason():
    assert untimed(names_in_the_benchmark()) == []
    assert LEFT_OUT.keys() <= everything()


def test_a_command_an_endpoint_or_a_page_that_is_not_timed_is_noticed():
    dropped = {"topline study close", "GET /v1/songs/{song_id}", "GET /game"}
    assert set(untimed(names_in_the_benchmark() - dropped)) >= dropped


def test_the_table_puts_the_longest_wait_first_and_replaces_the_pages_last():
    timings = [
        Timing("quick", 1, False, 0.5, 0.4, 20_000_000, ("floor", 0.25)),
        Timing("slow", 1, False, 0.1),
        Timing("slow", 10, True, 3, 2.5, 90_000_000, ("peer", 0.1)),
    ]
    page = into_page("| kept |\n\nText\n\n| old |\n|---|\n\nEnd\n", as_markdown(timings))
    assert page.splitlines()[6:] == [
        "| `slow` | 100 |  |  | 3,000 | 2,500 | 90 |  | 30 | peer |",
        "| `quick` | 500 |  |  |  | 400 | 20 | 2.0 |  | floor |",
        "",
        "End",
    ]
    assert page.startswith("| kept |\n")
