import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible, assert_reachable, hear_sound
from tests.browser.chromium import WIDE, visit
from tests.ingest.tunes import band, random_tune, zipped
from tests.stack import Stack


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_folder_is_added_and_a_song_in_it_is_heard_and_corrected(page, width, tmp_path, console):
    (folder := tmp_path / "songs").mkdir()
    (folder / "<b>tune.mid").write_bytes(band())
    (folder / "up.mid").write_bytes(band(2))
    (folder / "broken.mid").write_bytes(band()[:50])
    page.goto(f"/admin/corpora?corpus=page-{width}")
    expect(button(page, "Choose a folder")).to_be_visible()
    assert_reachable(page)
    page.locator("#folder").set_input_files(folder)
    expect(page.locator("#report")).to_contain_text("1 taken, 1 duplicate, 1 refused")
    expect(page.locator("#report tbody tr").first).to_contain_text("copy or export it again")

    page.locator("#songs tbody button").click()
    expect(page.get_by_label("Its chords")).to_have_value(
        ("G", "A")["up" in page.inner_text("#song h2")]
    )
    button(page, "Play").click()
    hear_sound(page)
    button(page, "Pause").click()
    assert_accessible(page, ("light", "dark"))

    page.get_by_label("Sections, as").fill("verse:3")
    button(page, "Save corrections").click()
    expect(page.locator("#notice")).to_contain_text("3 bars, and the song has 32")
    assert "422" in console.pop()
    page.get_by_label("Sections, as").fill("verse:16 chorus:16")
    page.get_by_label("Key", exact=True).fill("em")
    page.get_by_label("Bar (or").fill("2")
    page.get_by_label("Its chords").fill("Am7 D7")
    page.keyboard.press("Tab")
    expect(button(page, "Save corrections")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#songs tbody")).to_contain_text("E minor")
    page.reload()
    page.locator("#songs tbody button").click()
    expect(page.get_by_label("Sections, as")).to_have_value("verse:16 chorus:16")
    page.get_by_label("Bar (or").fill("2")
    expect(page.get_by_label("Its chords")).to_have_value("Am7 D7")
    button(page, "Undo all corrections").click()
    expect(page.locator("#songs tbody")).not_to_contain_text("E minor")


@pytest.mark.parametrize("width", [WIDE])
def test_dropped_files_and_folders_join_the_corpus_whose_name_was_just_typed(page, tmp_path):
    (deep := tmp_path / "many/deeper").mkdir(parents=True)
    for number in range(101):  # the browser lists a hundred at a time
        (deep.parent / f"{number}.txt").write_text("words")
    (deep / "a.mid").write_bytes(band())
    (deep / "a.labels.json").write_text('{"key": "Em"}')
    (deep / ".DS_Store").write_text("litter")
    (tmp_path / "b.zip").write_bytes(zipped({"b.mid": random_tune(1)}))
    page.goto("/admin/corpora?corpus=page-before")
    page.get_by_label("Corpus: choose").fill("page drop")
    files = [str(deep.parent), str(tmp_path / "b.zip")]
    drag = {"x": 20, "y": 200, "data": {"items": [], "files": files, "dragOperationsMask": 1}}
    mouse = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        mouse.send("Input.dispatchDragEvent", drag | {"type": step})
    expect(page.locator("#report")).to_contain_text("2 taken, 101 refused")
    expect(page.locator("#report")).to_contain_text("many/deeper/a.mid")
    expect(page.locator("#songs h2")).to_have_text("2 songs in page-drop")
    expect(page.locator("#songs tbody")).to_contain_text("E minor")


@pytest.mark.parametrize("width", [WIDE])
def test_a_model_is_trained_from_the_page(page):
    page.goto("/admin/corpora?corpus=page-model")
    expect(button(page, "Choose files")).to_be_visible()
    page.locator("#files").set_input_files(
        [
            {"name": f"{n}.mid", "mimeType": "audio/midi", "buffer": random_tune(n, 4)}
            for n in range(4)
        ]
    )
    button(page, "Train").click()
    expect(page.locator("#training")).to_contain_text("--model page-model", timeout=240_000)


def test_a_hosted_page_asks_for_the_secret(browser, tmp_path):
    secret = "a long enough secret"
    environment = {"TOPLINE_HOME": str(tmp_path), "TOPLINE_ADMIN_SECRET": secret}
    with Stack(environment) as hosted, visit(browser, hosted.url) as page:
        page.goto("/admin/corpora")
        for typed in ("a guess", secret):
            expect(button(page, "Choose files")).to_be_hidden()
            page.get_by_label("Admin secret").fill(typed)
            button(page, "Sign in").click()
        expect(button(page, "Choose files")).to_be_visible()
