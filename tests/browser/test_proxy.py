"""The page through the shipped nginx configuration, at an address that the server was not told."""

import pytest
from playwright.sync_api import expect

from teamlore_deploy.ports import LOOPBACK, free_ports
from tests.deploy.proxying import Authority, nginx


@pytest.fixture
def proxy(server, tmp_path):
    (port,) = free_ports(1)
    Authority(tmp_path).issue(LOOPBACK, tmp_path)
    with nginx(tmp_path, (LOOPBACK, port), server.port):
        yield f"https://{LOOPBACK}:{port}"


def test_a_writer_signs_in_and_saves_through_tls(proxy, visit, writer):
    view = f"#/decisions?namespace={writer.namespace}"
    page = visit(None, view, base_url=proxy, ignore_https_errors=True)
    page.get_by_label("Token", exact=True).fill(writer.token)
    page.keyboard.press("Enter")

    page.get_by_role("button", name="Add memory").click()
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Strict")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Text").fill("Pallets travel by rail.")
    dialog.get_by_role("button", name="Save", exact=True).click()
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_contain_text("Pallets travel by rail")
    assert [each.content for each in writer.listed()] == ["Pallets travel by rail."]

    page.reload()
    expect(heading).to_contain_text("Pallets travel by rail")
    assert page.url.startswith(f"{proxy}/#/memory/")
    page.get_by_role("button", name="Sign out").click()
    expect(heading).to_have_text("Sign in")
    assert page.context.cookies() == []
