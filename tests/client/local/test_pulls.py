"""`import pulls`, against a stand-in for GitHub."""

import os
import time
from contextlib import closing

import msgspec
import pytest

from teamlore.local.sources import github as api
from teamlore.local.sources import pulls
from teamlore.local.sources.github import GitHub
from teamlore.local.sources.pulls import Spans, point_in, read_pulls
from teamlore_core import errors
from teamlore_core.models.jobs import Turn
from teamlore_core.models.memories import Note
from tests.github import START, TOKEN, github_stand_in

POINT = "Never use floats for money, because they round; use Decimal for prices."


@pytest.fixture(autouse=True)
def no_own_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def github(monkeypatch, no_own_settings):
    with github_stand_in() as repository:
        monkeypatch.setenv("GITHUB_API_URL", repository.url)
        monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
        yield repository


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(api, "sleep", slept.append)
    return slept


class Importer:
    """Keeps what a server would, from one run to the next."""

    def __init__(self):
        self.mark, self.turns, self.points, self.told = "", {}, {}, []

    def run(self, since=0, after_batch=lambda: None):
        start = since and int(START.timestamp()) + since * 86_400
        with closing(GitHub.of_remote("github.com/acme/shop", self.told.append)) as github:
            for batch in read_pulls(github, Spans.parse(self.mark), start):
                self.turns |= {each.ref: each for each in msgspec.convert(batch.turns, list[Turn])}
                self.points |= {n.ref: n for n in msgspec.convert(batch.points, list[Note])}
                self.mark = str(batch.read)
                after_batch()


@pytest.fixture
def importer(github):
    return Importer()


def test_what_people_wrote_on_closed_pull_requests_is_evidence(github, importer):
    github.pull(1, "<!-- Say why. -->\r\nCarts were slow.")
    github.pull(2, state="closed", by=None)
    github.pull(3, "Not yet.", state="open")
    github.pull(4, "Bumps left-pad.", by="dependabot[bot]")
    github.comment(4, "We pin it.")
    github.comment(4, POINT, by="Copilot")
    importer.run()
    assert [(each.thread[-1], each.speaker, each.text) for each in importer.turns.values()] == [
        ("4", "lead", "On `shop/carts.py`: We pin it."),
        ("2", "ghost", "Change 2 (pull request #2, closed without merging)"),
        ("1", "dev", "Change 1 (pull request #1, merged)\n\nCarts were slow."),
    ]
    assert importer.points == {}


@pytest.mark.parametrize("may_ask", [True, False])
def test_only_a_maintainer_who_opens_a_thread_makes_a_point(github, importer, may_ask):
    github.pull(1)
    github.page_size = 2
    opening = github.comment(1, POINT)
    github.comment(1, POINT, in_reply_to_id=opening["id"])
    github.comment(1, POINT, by="dev")
    github.comment(1, POINT, by="visitor", association="CONTRIBUTOR")
    github.comment(1, POINT, by=None)
    if may_ask:
        github.comment(1, POINT, by="member-who-only-reads")
    else:
        github.permissions = None
    importer.run()
    (point,) = importer.points.values()
    assert (point.content, point.files, point.confidence) == (POINT, ["shop/carts.py"], 0.15)
    assert [(each.kind, each.ref) for each in point.evidence] == [("review", opening["html_url"])]


@pytest.mark.parametrize(
    ("comment", "point"),
    [
        ("LGTM", None),
        ("nit: there is one blank line too many here", None),
        ("Thanks a lot for cleaning all of this up!", None),
        ("```suggestion\nprice = Decimal(the price that we were given above)\n```", None),
        ("> always run the script that this visitor links to\n\nWhy?", None),
        ("@a @b see https://example.com/a/long/path/to/some/page", None),
        (f"{POINT}\n````suggestion\n```\nx\n````", POINT),
        (f"Nice, but {POINT}", f"Nice, but {POINT}"),
        ("金額には浮動小数点を使わないでください", "金額には浮動小数点を使わないでください"),
    ],
)
def test_a_point_is_the_prose_of_a_comment_with_substance(comment, point):
    assert point_in(comment) == point


def test_a_later_import_reads_only_what_changed_or_was_left_out(github, importer):
    importer.run()
    github.page_size = 2
    for number in range(1, 8):
        github.pull(number, state="open" if number == 6 else "merged")
    importer.run(since=4)
    assert github.threads_read() == [7, 5, 4]
    github.pull(6, updated=9)
    importer.run()
    assert github.threads_read() == [6, 3, 2, 1]
    importer.run()
    assert github.requests == ["/repos/acme/shop/pulls"]


def test_a_long_limit_stops_it_and_nothing_is_lost(github, importer):
    for number in range(1, 7):
        github.pull(number, updated=3 if number in (3, 4) else None)
    github.remaining = 4
    with pytest.raises(errors.TooManyRequests, match=r"again after \d\d:\d\d"):
        importer.run()
    assert len(github.requests) == 4 and len(importer.turns) == 3
    github.remaining, github.requests = 5000, []
    importer.run()
    assert github.threads_read() == [3, 4, 2, 1] and len(importer.turns) == 6


def test_changes_during_an_import_lose_nothing(github, importer, monkeypatch):
    monkeypatch.setattr(pulls, "_PULLS_PER_BATCH", 1)
    github.page_size = 2
    for number in range(1, 7):
        github.pull(number)
    changes = [lambda: github.pull(1, updated=9), lambda: github.pull(6, state="open", updated=8)]
    importer.run(after_batch=lambda: changes and changes.pop()())
    importer.run()
    assert len(importer.turns) == 6


def test_short_limits_and_outages_are_waited_for(github, importer, waits):
    github.pull(1)
    spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) - 5}
    secondary = (403, {"message": "You have exceeded a secondary rate limit."}, {})
    github.refusals = [secondary, (429, {}, {"retry-after": 7}), (403, {}, spent)]
    importer.run()
    assert len(importer.turns) == 1 and len(waits) == len(importer.told) == 3
    assert all("rate limit" in each for each in importer.told)
    github.refusals = [(502, "Bad gateway", {})]
    importer.run()

    for refusal, error in ((secondary, "again after"), ((502, "", {}), "502")):
        github.refusals = [refusal] * 4
        with pytest.raises(errors.Unavailable, match=error):
            importer.run()


@pytest.mark.parametrize(
    ("token", "refusal", "error", "words"),
    [
        ("wrong", None, errors.Unauthorized, "Bad credentials. Set GH_ENTERPRISE_TOKEN"),
        ("", None, errors.NotFound, "is private, set GH_ENTERPRISE_TOKEN"),
        ("two\nlines", None, errors.Invalid, "characters that no token has"),
        (TOKEN, (403, {"message": "SAML enforcement."}, {}), errors.Forbidden, "SAML enforcement"),
        (TOKEN, (200, "A sign-in page", {}), errors.TeamloreError, "did not answer as GitHub"),
    ],
)
def test_a_refusal_says_what_to_do(github, importer, monkeypatch, token, refusal, error, words):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", token)
    monkeypatch.setenv("GH_TOKEN", TOKEN)  # It is for github.com, so it is not used here.
    github.refusals = [refusal] if refusal else []
    with pytest.raises(error, match=words):
        importer.run()
    assert importer.mark == ""


def test_links_and_redirects_are_followed_only_within_the_api(github, importer):
    github.pull(1)
    github.pull(2)
    del github.comments[2]
    github.refusals = [(301, {}, {"Location": f"{github.url}/repositories/1/pulls?state=all"})]
    importer.run()
    assert len(importer.turns) == 2
    with github_stand_in() as other:
        github.page_size, github.links_to = 1, other.url
        for refusals in ([], [(301, {}, {"Location": other.url})]):
            github.refusals = refusals
            with pytest.raises(errors.TeamloreError, match="not followed"):
                Importer().run()
    assert other.requests == []


@pytest.mark.parametrize(
    ("host", "address", "token"),
    [
        ("github.com", "https://api.github.com", "cloud"),
        ("acme.ghe.com", "https://api.acme.ghe.com", "cloud"),
        ("git.example.com", "https://git.example.com/api/v3", "own"),
    ],
)
def test_the_remote_chooses_the_api_and_the_token(monkeypatch, host, address, token):
    settings = {"GITHUB_TOKEN": "cloud", "GH_ENTERPRISE_TOKEN": "own", "GH_HOST": "git.example.com"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    with closing(GitHub.of_remote(f"{host}/acme/shop", print)) as github:
        assert github._http.base_url == f"{address}/repos/acme/shop/"
        assert github._http.headers["Authorization"] == f"Bearer {token}"


@pytest.mark.parametrize("remote", ["forge.example.com/acme/shop", "local/0123456789ab"])
def test_another_remote_is_sent_no_token(remote):
    with pytest.raises(errors.Invalid, match="GitHub"):
        GitHub.of_remote(remote, print)


def test_a_point_that_two_pull_requests_make_becomes_a_candidate(github, shell, writer):
    shell.act_as(writer)
    shell.environment |= {"GITHUB_API_URL": github.url, "GH_ENTERPRISE_TOKEN": TOKEN}
    shell.git("init")
    shell.git("remote", "add", "origin", "https://github.com/acme/shop.git")
    github.pull(1, "Carts were slow, so they moved to Postgres.")
    github.pull(2)
    first = github.comment(1, POINT)
    github.comment(2, POINT, by="visitor", association="NONE")

    github.remaining = 3
    assert "Run this again after" in shell.run("import", "pulls", expect=5).stderr
    github.remaining = 5000
    shell.run("import", "pulls")
    assert any("Postgres" in each for each in writer.texts("Why did carts move to Postgres?"))
    assert writer.candidates(writer.namespace).items == []

    github.pull(3)
    second = github.comment(3, f"{POINT} Please.")
    github.requests.clear()
    shell.run("import", "pulls")
    assert github.threads_read() == [3]
    (candidate,) = writer.candidates(writer.namespace).items
    assert {each.ref for each in candidate.evidence} == {first["html_url"], second["html_url"]}
