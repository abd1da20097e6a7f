import pytest

from teamlore.local.sources.record_folders import find_records
from tests.harness import record

WARNING = "# Do not cache this, because prices change within a request and carts went stale.\n"
ADD_LEFTPAD = (
    "--- a/requirements.txt\n+++ b/requirements.txt\n@@ -1 +1,2 @@\n httpx>=0.27\n+leftpad>=1.0\n"
)


@pytest.fixture
def shop(shell):
    shell.git("init", "--quiet", "--initial-branch", "main")
    files = {"requirements.txt": "httpx>=0.27\nleftpad>=1.0\n", "AGENTS.md": "Money is in cents.\n"}
    files["shop/prices.py"] = f"{WARNING}def price_of(item):\n    return item.price\n"
    shell.commit("Start", files | {"docs/adr/0001-queue.md": record("Use SQS", "Jobs use SQS.")})
    reason = "Drop the leftpad dependency\n\nIt is unmaintained, and str.rjust does the same."
    shell.commit(reason, {"requirements.txt": "httpx>=0.27\n"})
    return shell


def waiting(member):
    return {each.ref.partition("/")[0]: each for each in member.candidates(member.namespace).items}


def test_records_are_found_by_their_folder_or_by_how_they_are_written(shop):
    written = {f"design/{n:03}-x.md": record(f"Plan {n}", "We do it.") for n in (1, 2, 3)}
    tasks = {f"tasks/{n:03}-x.md": "Status: open\n" for n in (1, 2, 3)}
    others = {"DECISIONS.md": "# Log\n", "tests/adr/0001-x.md": record("Sample", "None.")}
    shop.commit("More", written | tasks | others)

    found = [each.relative_to(shop.folder).as_posix() for each in find_records(shop.folder)]

    assert found == ["DECISIONS.md", "design", "docs/adr"]


def test_a_dry_run_says_what_there_is_without_a_server(shop):
    assert shop.json("import", "--dry-run")["found"] == [
        "1 instruction file",
        "Records in docs/adr",
        "2 candidates for `teamlore inbox`",
        "2 commits",
        "4 files",
    ]


def test_a_candidate_counts_only_once_accepted_and_a_verdict_outlasts_imports(shop, writer):
    def blocked():
        return any(e.blocking for e in writer.check(writer.namespace, diff=ADD_LEFTPAD).findings)

    shop.act_as(writer)
    assert "Next, run `teamlore inbox`" in shop.run("import").stdout
    dependency, comment = waiting(writer)["dependency"], waiting(writer)["comment"]
    assert "str.rjust does the same" in shop.run("inbox").stdout
    assert {each.kind for each in writer.listed()} == {"documents", "notes", "commits"}
    assert comment.id not in {each.id for each in writer.ask("caching prices")}
    assert not blocked()

    shop.run("inbox", "--accept", dependency.id, "--text", "Pad with str.rjust, not leftpad.")
    shop.run("inbox", "--reject", comment.id)
    shop.run("import")

    assert shop.run("inbox").stdout == "Nothing waits.\n"
    assert writer.texts("padding with leftpad", kind="notes")[0].startswith("Pad with str.rjust")
    assert blocked()
    writer.settle(dependency.id, "waiting")
    assert list(waiting(writer)) == ["dependency"]
    assert not blocked()


def test_a_candidate_goes_once_history_undoes_it_unless_it_was_accepted(shop, writer):
    shop.act_as(writer)
    shop.run("import")
    accepted = writer.settle(waiting(writer)["comment"].id, "accepted")
    undoing = {"requirements.txt": "httpx>=0.27\nleftpad>=1.0\n", "shop/prices.py": "PRICE = 1\n"}
    shop.commit("Simplify", undoing)

    shop.run("import")

    assert not waiting(writer)
    assert writer.memory(accepted.id).evidence


def test_a_reviewers_point_waits_until_another_pull_request_repeats_it(writer):
    def point(pull, comment, text):
        url = f"https://example.com/shop/pull/{pull}#discussion_r{comment}"
        evidence = [{"kind": "review", "ref": url, "text": text}]
        return {
            "ref": f"review/{comment}",
            "content": text,
            "confidence": 0.15,
            "evidence": evidence,
        }

    first = point(1, 1, "Please use the logger here and not print, so that it reaches our logs.")
    same_pull = point(1, 2, "Use the logger here too and not print, so that it reaches our logs.")
    other = point(2, 3, "Money must be whole cents, since floats round badly.")
    writer.send("notes", [first, same_pull, other], source="reviews")
    assert not waiting(writer)

    again = point(3, 4, "Use our logger instead of print, or this never reaches the logs.")
    writer.send("notes", [again], source="reviews")

    (candidate,) = writer.candidates(writer.namespace).items
    assert [each.ref.split("/")[-1][0] for each in candidate.evidence] == ["1", "3"]


def test_an_import_sends_neither_other_documents_nor_uncommitted_instructions(shop, writer):
    shop.commit(
        "More", {"DECISIONS.md": record("Use UTC", "We do."), "PLANS.md": "# Plans\n\nNone.\n"}
    )
    (shop.folder / "AGENTS.md").write_text("Money is in cents.\n\nMy own reminder stays here.\n")
    shop.act_as(writer)

    assert "AGENTS.md has uncommitted changes" in shop.run("import").stderr

    assert {each.ref for each in writer.listed(kind="documents")} == {
        "DECISIONS.md",
        "0001-queue.md",
    }
    assert not writer.listed(kind="notes")


def test_forgetting_a_comment_forgets_the_candidate_that_quotes_it(writer):
    url, text = "https://example.com/shop/pull/1#discussion_r1", "Never log a whole cart."
    evidence = [{"kind": "review", "ref": url, "text": text}]
    writer.send("conversation", [{"ref": url, "text": text}])
    writer.send("notes", [{"ref": url, "content": text, "evidence": evidence}], source="reviews")
    assert waiting(writer)

    writer.forget(writer.by_ref()[url].id)

    assert not waiting(writer)
