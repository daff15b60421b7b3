import pytest
from playwright.sync_api import expect

from tests.browser.chromium import WIDE


@pytest.mark.parametrize("width", [WIDE])
def test_the_api_page_writes_a_song_from_its_example_and_asks_no_other_site(page, embedded):
    elsewhere = []

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(f"{embedded.url}/"), refuse)
    policy = page.goto("/docs").headers["content-security-policy"]
    assert "script-src 'self';" in policy
    compose = page.locator("#operations-songs-songs_compose")
    compose.locator(".opblock-summary-control").click()
    compose.get_by_role("button", name="Try it out").click()
    compose.get_by_placeholder("prefer").fill("wait=60")
    compose.get_by_role("button", name="Execute").click()
    answer = compose.locator(".live-responses-table")
    expect(answer).to_contain_text('"status": "done"')
    expect(answer).to_contain_text('"key": "A minor"')
    assert elsewhere == []
