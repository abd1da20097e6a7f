from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults


def test_a_topic_shows_what_holds_what_held_and_what_depends_on_it(visit, shop):
    page = visit(shop.reader, f"#/topics?namespace={shop.namespace}")
    topics = page.get_by_role("list", name="Topics").get_by_role("link")
    expect(topics.first).to_be_visible()
    assert serious_faults(page) == []
    page.get_by_label("Find a topic").fill("red")
    expect(topics).to_have_text(["Redis"])
    topics.click()

    holding = page.get_by_role("region", name="Facts that hold")
    retired = page.get_by_role("region", name="Facts that do not hold")
    expect(retired.locator("s")).to_have_text("cart service stores data in Redis")
    expect(retired).to_contain_text("Superseded by 4. Move carts to Postgres")
    expect(holding).to_have_count(0)
    dependants = page.get_by_role("region", name="What depends on it").get_by_role("listitem")
    expect(dependants).to_contain_text(["3. Remind shoppers"])

    retired.get_by_role("link", name="cart service").click()
    expect(holding).to_contain_text("cart service stores data in PostgreSQL")
    expect(page.get_by_role("region", name="Decisions and notes").locator("time")).to_have_text(
        ["15 Sept 2025", "10 Feb 2025"]
    )
    page.get_by_label("Dark").check()
    assert serious_faults(page) == []

    page.goto(f"/#/topics?namespace={shop.namespace}&topic=<b>Nothing")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Nothing")
    expect(page.get_by_text("No note or document names this topic")).to_be_visible()
