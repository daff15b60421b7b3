from concurrent.futures import ThreadPoolExecutor

import pytest

from topline.music.song import BAR, ChordSpan, Note, Section, Song
from topline.render.engraving import WIDTHS, engrave


@pytest.mark.parametrize("width", WIDTHS.values())
def test_every_bar_has_a_box_on_its_page_in_reading_order_from_any_thread(width):
    song = Song(
        key="Eb major",
        tempo=90,
        sections=[Section("verse", "<script>", 120)],
        chords=[ChordSpan("Bbm7", 0, BAR)],
        melody=[Note(63 + step % 5, 24 * step, 24) for step in range(400)],
    )
    with ThreadPoolExecutor(1) as worker:
        pages = worker.submit(engrave, song, width).result()
    assert len(pages) > 1
    assert sum(len(page["bars"]) for page in pages) == 120
    for page in pages:
        assert "<script" not in page["svg"]
        assert page["bars"] == sorted(page["bars"], key=lambda box: (box[1], box[0]))
        for left, top, wide, high in page["bars"]:
            assert 0 < left < left + wide <= page["size"][0] == width
            assert 0 < top < top + high <= page["size"][1]
