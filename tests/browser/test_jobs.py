"""What the jobs say of what went wrong, and what they offer to do about it."""

import pytest
from playwright.sync_api import expect

from teamlore import Conflict
from tests.browser.test_admin import assert_accessible, confirm, press, view
from tests.harness import record, stored_anywhere


def test_failed_items_are_quoted_in_order_and_retried_only_while_held(team, writer, visit, graph):
    dangling = [{"type": "DEPENDS_ON", "target": "nothing"}]
    notes = [
        {"content": "The codename is Kowari", "relations": dangling},
        {"content": "Builds use Node 22"},
        {"content": "Deploys wait <private>for Ningaui</private>", "valid_from": "soon"},
    ]
    writer.send("notes", notes)
    hopeless = writer.send("notes", [{"content": "The mascot is a Bettong", "scope": "nowhere"}])
    writer.wait(writer.edit(writer.listed()[0].id, title="Node").job_id)

    page = visit(writer, view("jobs", team))

    expect(page.locator(".job strong")).to_have_text(["1 note", "3 notes"])
    failed, partly = page.locator(".job").all()
    expect(failed.get_by_role("button")).to_have_count(0)
    with pytest.raises(Conflict):
        writer.retry_job(hopeless.id)
    partly.get_by_text("2 errors").click()
    expect(partly.get_by_role("listitem")).to_contain_text(
        ["Item 1 The codename is Kowari held", "Item 3 Deploys wait"]
    )
    expect(partly.get_by_text("held", exact=True)).to_have_count(1)
    expect(partly.get_by_role("button")).to_have_text(["Retry", "Drop held items"])
    assert stored_anywhere(graph, "Ningaui") == []
    assert_accessible(page)

    press(partly, "Drop held items")
    confirm(page, "Drop")

    expect(partly.get_by_role("button")).to_have_count(0)
    assert stored_anywhere(graph, "Kowari") == []
    assert writer.job(hopeless.id).errors[0].text == "The mascot is a Bettong"
    writer.forget(writer.save(writer.namespace, "The mascot is a Bettong", scope="personal").id)
    assert stored_anywhere(graph, "Bettong") == []


def test_files_that_an_import_left_out_show_in_its_job(team, writer, shell, visit):
    shell.act_as(writer)
    shell.git("init", "--initial-branch", "main")
    (shell.folder / "kopecks.md").write_bytes("Копейки".encode("cp1251"))
    shell.commit("Add records", {"carts.md": record("Carts", "They live in Postgres.")})
    (shell.folder / "layoffs.md").write_text("A draft.")
    printed = shell.run("import", "docs", ".", expect=1).stderr
    assert printed.lower().count("left out") == 2

    job = visit(writer, view("jobs", team)).locator(".job")

    expect(job).to_contain_text("kopecks.md was left out. It is not valid UTF-8")
    expect(job).to_contain_text("1 file. It is not committed")
    expect(job).not_to_contain_text("layoffs")
