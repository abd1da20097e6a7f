import pytest
from playwright.sync_api import expect

from teamlore.agents.hooks import injection
from teamlore.cli.check.report import MEANINGS
from teamlore_core.models.usage import Usage
from tests.api.test_anchors import import_code, mapped
from tests.api.test_check import adding
from tests.browser.accessibility import serious_faults
from tests.browser.firefox import is_firefox
from tests.harness import eventually

STORE, TAX = "shop/carts/store.py", "shop/<b>tax #1.py"
PROMPT = "Store the carts in Postgres, in the same database as stock"


@pytest.fixture(scope="module")
def code(shop):
    import_code(shop.writer, mapped(STORE, summary="Keeps carts."), mapped(TAX, imports=[STORE]))
    rule = {"kind": "forbid_import", "value": "redis", "paths": ["shop/carts/"]}
    shop.writer.save(shop.namespace, "Never import the old client.", title="No Redis", rules=[rule])
    return f"#/code?namespace={shop.namespace}"


def test_the_tree_shows_what_governs_a_file_and_why_and_where_nothing_does(visit, shop, code):
    page = visit(shop.reader, code)
    files = page.get_by_role("region", name="Files")
    expect(files).to_contain_text("Guidance governs 1 of 2 files")
    files.get_by_role("link", name="shop/").click()
    expect(files.get_by_role("listitem")).to_contain_text(["4. Move carts", "No guidance"])
    assert serious_faults(page) == []

    page.get_by_label("Only where there is none").check()
    expect(files.get_by_role("link")).to_have_text(["<b>tax #1.py"])
    files.get_by_role("link").click()
    guidance = page.get_by_role("region", name="Guidance")
    expect(guidance).to_contain_text(f"--file '{TAX}'")

    with page.expect_request("**/v1/context") as asked:
        page.get_by_label("Go to a file or folder").fill("store.py")
        page.keyboard.press("Enter")
        expect(guidance).to_contain_text(f"It names {STORE}")
    assert is_firefox(page) or asked.value.post_data_json["budget"] == injection._FILE_TOKENS
    expect(page.get_by_role("region", name="Rules")).to_contain_text("Nothing may import redis")
    expect(page.get_by_role("region", name="is told")).to_contain_text("Decision: “4. Move carts")
    expect(page.get_by_role("region", name="About")).to_contain_text(TAX)
    page.get_by_label("Dark").check()
    assert serious_faults(page) == []


def test_a_diff_and_a_prompt_get_the_real_answers_and_count_as_no_use(visit, shop, code):
    page = visit(shop.reader, f"{code}&try=diff")
    diff = page.get_by_role("textbox", name="Diff")
    diff.fill("import redis")
    expect(page.get_by_role("alert")).to_contain_text("That is not a diff")
    diff.fill(adding("shop/carts/cache.py", "import redis"))
    first = page.get_by_role("region", name="Findings").get_by_role("listitem").first
    expect(first).to_contain_text(f"{MEANINGS['rule']}BlockingNo Redis")
    assert serious_faults(page) == []

    page.get_by_label("Try a prompt").check()
    with page.expect_request(lambda request: PROMPT in (request.post_data or "")) as asked:
        page.get_by_role("textbox", name="Prompt").fill(PROMPT)
    assert asked.value.post_data_json["budget"] == injection._PROMPT_TOKENS
    told = page.get_by_role("region", name="An agent is told", exact=True).locator("pre")
    expect(told).to_contain_text("4. Move carts to Postgres")
    page.go_back()
    expect(first).to_contain_text("shop/carts/cache.py:1")
    assert "redis" not in page.url

    # Counts are stored together, so once this one shows, any that the page caused would too.
    shop.reader.context(shop.namespace, memories=[shop.ids[2]], budget=200)
    eventually(lambda: shop.reader.memory(shop.ids[2]).usage.recalled)
    assert shop.reader.report(shop.namespace).usage == Usage(recalled=1)
