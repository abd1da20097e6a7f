"""The machine's own Firefox, driven over WebDriver BiDi and kept from calling out."""

import os
import shutil

import pytest

from tests.harness import eventually

_PREFERENCES = {
    "ui.useOverlayScrollbars": 1,  # They take no room in headless Chromium either.
    # Tests name their servers by address, so whatever else Firefox wants cannot be looked up.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.server": "",
}

# The tests that need what Playwright cannot do in Firefox.
UNDRIVABLE = {
    "test_a_reader_tends_only_what_is_personal": "a double click arrives as two single ones",
    "test_search_shows_the_passage_and_why_and_drops_a_late_answer": "no abort is reported",
    "test_the_theme_is_remembered_and_the_link_copied": "the clipboard cannot be granted",
} | dict.fromkeys(
    (
        "test_a_diff_and_a_prompt_get_the_real_answers_and_count_as_no_use",
        "test_a_draft_outlasts_back_a_refusal_and_lost_replies_and_is_saved_once",
    ),
    "a request's body cannot be read",
)


def launch_firefox(playwright, home):
    """Playwright gives it a temporary profile."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not installed. On Debian, its package is firefox-esr.")
    # The last has Firefox stop rather than connect to another machine.
    own = {"HOME": str(home), "PATH": os.environ["PATH"], "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    downloads = home / "downloads"
    downloads.mkdir()
    browser = playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=program,
        firefox_user_prefs=_PREFERENCES,
        env=own,
        downloads_path=downloads,
    )
    browser.downloads = downloads
    return browser


def is_firefox(page):
    return page.context.browser.browser_type.name == "firefox"


def take_download(page):
    """Return a download's name and content. Playwright hears of none from Firefox."""
    folder = page.context.browser.downloads

    def finished():
        # An empty file holds the name until the whole one takes its place.
        return [each for each in folder.iterdir() if each.suffix != ".part" and each.stat().st_size]

    (file,) = eventually(finished, 30)
    content = file.read_bytes()
    file.unlink()
    return file.name, content


def set_theme(page, color_scheme):
    """Stands in for `emulate_media`, which does nothing in Firefox."""
    page.evaluate("(theme) => { document.documentElement.dataset.theme = theme }", color_scheme)
