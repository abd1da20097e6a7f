"""The page while the embedding API is down, which takes a server of its own."""

import re
import threading
import zlib

import pytest
from playwright.sync_api import expect

from tests.harness import NO_OPTIONAL_MODELS
from tests.stand_ins import stand_in

pytestmark = pytest.mark.slow

NOTE = "Pallets travel by rail."


def bag_of_words(text):
    used = {zlib.crc32(word.encode()) % 255 for word in re.findall(r"\w+", text.lower())}
    return [1.0, *(float(each in used) for each in range(255))]


@pytest.fixture(scope="module")
def outage():
    return threading.Event()


@pytest.fixture(scope="module")
def server(new_server, outage):
    def answer(_path, _headers, body):
        data = [{"index": n, "embedding": bag_of_words(t)} for n, t in enumerate(body["input"])]
        return (503, {}) if outage.is_set() else (200, {"data": data})

    with stand_in(answer) as (url, _):
        own = new_server()
        remote = {"TEAMLORE_EMBEDDING_MODEL": "openai:words", "TEAMLORE_EMBEDDING_URL": url}
        own.start(**remote, **NO_OPTIONAL_MODELS)
        yield own


def test_reading_goes_on_and_a_draft_waits_until_the_service_is_back(visit, shop, outage):
    outage.set()
    page = visit(shop.writer, f"#/decisions?namespace={shop.namespace}&q=Postgres")
    expect(page.get_by_text("Only keywords were searched")).to_contain_text("embedding API")
    page.get_by_role("link", name="4. Move carts to Postgres").first.click()
    expect(page.get_by_role("img", name="A graph of 2 memories")).to_be_visible()

    page.go_back()
    page.get_by_role("button", name="Add memory").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Text").fill(NOTE)
    save = dialog.get_by_role("button", name="Save", exact=True)
    save.click()
    expect(dialog.get_by_role("alert")).to_contain_text("The embedding API answered 503")
    expect(dialog.get_by_label("Text")).to_have_value(NOTE)
    assert shop.writer.listed(kind="notes") == []

    outage.clear()
    save.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Pallets travel by rail")
    assert [each.content for each in shop.writer.listed(kind="notes")] == [NOTE]
