from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.harness import stored_anywhere


@pytest.fixture
def browser(server):
    with httpx.Client(base_url=server.url) as http:
        yield http


def sign_in(browser, **credentials):
    reply = browser.post("/v1/sign-in", json=credentials)
    assert reply.status_code == 200, reply.text
    return {"X-CSRF-Token": reply.json()["csrf"]}


def new_code(member):
    return member.http.post("/v1/sign-in/links").json()["url"].rpartition("/#/sign-in/")[2]


def test_the_cookie_is_hidden_from_scripts_and_other_sites_and_is_not_the_token(
    browser, writer, graph
):
    reply = browser.post("/v1/sign-in", json={"token": writer.token})
    cookie = reply.headers["set-cookie"]
    assert "HttpOnly; SameSite=Strict" in cookie
    assert "Secure" not in cookie
    assert writer.token not in cookie
    assert browser.get("/v1/sign-in").json() == reply.json()
    (secret,) = browser.cookies.values()
    assert stored_anywhere(graph, secret) == []
    assert browser.get("/v1/health", headers={"Authorization": f"Bearer {secret}"}).is_error

    from_https = {"Origin": "https://lore.example.com"}
    reply = browser.post("/v1/sign-in", json={"token": writer.token}, headers=from_https)
    assert reply.headers["set-cookie"].endswith("; Secure")


def test_a_cookie_alone_reads_but_changes_nothing(browser, writer):
    csrf = sign_in(browser, token=writer.token)
    note = {"namespace": writer.namespace, "content": "Builds use Node 22"}
    for forged in ({}, {"X-CSRF-Token": "0" * 64}, {"X-CSRF-Token": "é".encode()}):
        assert browser.post("/v1/memories", json=note, headers=forged).status_code == 403
    assert browser.get("/v1/memories", params={"namespace": writer.namespace}).json()["items"] == []
    assert browser.post("/v1/memories", json=note, headers=csrf).status_code == 201


def test_another_sites_form_cannot_sign_a_browser_in(browser, writer):
    body, as_a_form = f'{{"token": "{writer.token}"}}', {"Content-Type": "text/plain"}
    assert browser.post("/v1/sign-in", content=body, headers=as_a_form).status_code == 422
    assert not browser.cookies


@pytest.mark.parametrize(
    ("credentials", "status"),
    [({"token": "tlore_guess"}, 401), ({"code": "guess"}, 401), ({}, 422)],
)
def test_wrong_credentials_give_no_cookie(browser, credentials, status):
    assert browser.post("/v1/sign-in", json=credentials).status_code == status
    assert not browser.cookies


def test_a_link_works_once_even_in_a_race_and_is_no_cookie_itself(server, writer):
    code = new_code(writer)
    as_cookie = {"Cookie": f"teamlore_{server.port}={code}"}
    assert httpx.get(f"{server.url}/v1/sign-in", headers=as_cookie).status_code == 401
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(
            lambda _: httpx.post(f"{server.url}/v1/sign-in", json={"code": code}), range(6)
        )
    assert sorted(reply.status_code for reply in replies) == [200] + [401] * 5


def test_signing_out_ends_the_cookie_on_the_server_too(browser, writer):
    csrf = sign_in(browser, code=new_code(writer))
    ((name, secret),) = browser.cookies.items()
    assert browser.delete("/v1/sign-in", headers=csrf).status_code == 204
    assert not browser.cookies
    assert browser.get("/v1/health", headers={"Cookie": f"{name}={secret}"}).status_code == 401
    assert writer.health().user.name == writer.name


def test_revoking_a_token_ends_its_sign_ins_and_links(browser, writer):
    sign_in(browser, token=writer.token)
    code = new_code(writer)
    writer.revoke_token(writer.tokens().items[0].id)
    assert browser.get("/v1/health").status_code == 401
    assert browser.post("/v1/sign-in", json={"code": code}).status_code == 401


def test_the_page_and_its_files_carry_a_strict_policy(browser):
    for path in ("/", "/page/app.js"):
        reply = browser.get(path)
        policy = reply.headers["content-security-policy"]
        assert reply.status_code == 200
        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy
    assert browser.get("/page/%2e%2e/app.py").status_code == 404
