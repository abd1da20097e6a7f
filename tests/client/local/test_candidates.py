import msgspec
import pytest

from teamlore.local.candidates.draw import MOST_CANDIDATES, draw_candidates
from teamlore_core.models.memories import Note
from teamlore_core.models.rules import CheckRule
from teamlore_core.rules import validate_rule

WARNING = "Do not cache prices here, because a stale price silently breaks the checkout."
PLAIN = "def total(cart):\n    return sum(line.price for line in cart)\n"
POOLED = "def total(cart):\n    return workers.map_reduce(cart, price_of)\n"
REASON = "The pool caused a deadlock whenever two carts shared a coupon."
EAGER = "import reporting_engine\n\ndef report():\n    return reporting_engine.run()\n"
LAZY = "def report():\n    return load_module('reporting_engine').run()\n"
ON_DEMAND = (
    "Load the reporting engine on demand (#31)\n\n"
    "We avoid importing it at startup because that makes every command slow."
)


@pytest.fixture
def repo(shell):
    shell.git("init", "--quiet", "--initial-branch", "main")
    shell.git("config", "core.autocrlf", "false")
    return shell


def drawn(repo, since=None, folder=None):
    notes = draw_candidates(folder or repo.folder, "HEAD", since)
    for note in msgspec.convert(notes, list[Note]):
        for rule in note.rules or []:
            validate_rule(rule)
    return notes


def refs(repo, **options):
    return [note["ref"] for note in drawn(repo, **options)]


def commit_in(repo, year, message, files):
    repo.commit(message, files)
    repo.git("commit", "--amend", "--no-edit", "--date", f"{year}-06-01T12:00:00Z")


def revert_the_pool(repo, reason=REASON):
    repo.commit("Add totals", {"cart.py": PLAIN})
    tried = repo.commit("Sum carts in a pool (#7)", {"cart.py": POOLED})
    message = f'Revert "Sum carts in a pool (#7)" (#9)\n\nThis reverts commit {tried}.\n\n{reason}'
    return tried, repo.commit(message, {"cart.py": PLAIN})


def test_a_repository_without_commits_has_no_candidates(repo):
    assert drawn(repo) == []


def test_a_revert_is_a_dead_end_until_the_change_lands_again(repo):
    tried, revert = revert_the_pool(repo)

    [note] = drawn(repo)
    assert note["ref"] == f"revert/{revert}"
    assert note["content"] == f"Dead end: “Sum carts in a pool” was tried and reverted. {REASON}"
    assert note["files"] == ["cart.py"]
    assert [each["ref"] for each in note["evidence"]] == [revert, tried, "#7", "#9"]

    repo.commit("Try the workers again", {"cart.py": None, "moved.py": POOLED + PLAIN})
    assert drawn(repo) == []


def test_a_revert_for_the_sake_of_a_release_is_no_dead_end(repo):
    revert_the_pool(repo, "We take it out because the release would otherwise have to wait.")
    assert drawn(repo) == []


def test_a_revert_that_names_no_commit_keeps_its_own_words(repo):
    repo.commit("Start", {"cart.py": POOLED})
    repo.commit(f"Revert to a plain sum\n\n{REASON}", {"cart.py": PLAIN})
    assert drawn(repo)[0]["content"] == f"Dead end: Revert to a plain sum. {REASON}"


def test_a_revert_needs_a_reason_which_the_changelog_may_give(repo):
    revert_the_pool(repo, reason="")
    assert drawn(repo) == []

    repo.commit("Release", {"CHANGELOG.md": f"## 1.1.0\n\n- {REASON} (#9)\n"})
    [note] = drawn(repo)
    assert note["content"].endswith(REASON)
    assert "CHANGELOG.md:3" in [each["ref"] for each in note["evidence"]]


@pytest.mark.parametrize(
    ("manifest", "form", "name"),
    [
        ("requirements.txt", "\ufeff{}>=1\r\n", "Old_Clock"),
        ("package.json", '{{\n"dependencies": {{\n"{}": "^1.0.0"\n}}\n}}\n', "@acme/old-clock"),
        ("go.mod", "module shop\nrequire {} v2.0.0\n", "example.com/acme/old-clock/v2"),
        ("Cargo.toml", '[dependencies]\n{} = "1"\n', "old-clock"),
        ("Gemfile", "gem '{}'\n", "old_clock"),
        ("pom.xml", "<artifactId>{}</artifactId>\n", "old-clock"),
    ],
)
def test_a_replaced_dependency_comes_with_a_rule_until_it_is_back(repo, manifest, form, name):
    repo.commit("Start", {manifest: form.format(name)})
    repo.commit("Replace old-clock with sundial", {manifest: form.format("sundial")})

    [note] = drawn(repo)
    assert note["ref"].startswith("dependency/") and note["files"] == [manifest]
    assert msgspec.convert(note["rules"], list[CheckRule]) == [
        CheckRule(kind="forbid_dependency", value=name)
    ]

    repo.commit("Add a tool", {f"tool/{manifest}": form.format(name)})
    assert drawn(repo) == []


@pytest.mark.parametrize(
    ("message", "source"),
    [("Remove unused oldclock", ""), ("Remove cruft", ""), ("Drop oldclock", "import oldclock\n")],
)
def test_a_dependency_that_was_tidied_away_or_is_still_used_is_no_decision(repo, message, source):
    repo.commit("Start", {"requirements.txt": "oldclock\nsundial\n", "app.py": source})
    repo.commit(message, {"requirements.txt": "sundial\n"})
    assert drawn(repo) == []


def test_a_dependency_ranks_by_its_reason_and_without_one_is_soon_forgotten(repo):
    left = ["oldclock", "license-finder", "leftpad"]
    commit_in(repo, 2010, "Start", {"requirements.txt": "\n".join(left), "a.py": f"# {WARNING}\n"})
    commit_in(repo, 2011, "Drop oldclock", {"requirements.txt": "\n".join(left[1:])})
    repo.commit("Drop license-finder", {"requirements.txt": "leftpad\n"})
    repo.commit("Drop leftpad\n\nIt is unmaintained.", {"requirements.txt": ""})

    first, comment, last = drawn(repo)
    assert first["content"].endswith("Drop leftpad. It is unmaintained.") and first["rules"]
    assert (comment["files"], last["ref"]) == (["a.py"], "dependency/license-finder")


@pytest.mark.parametrize(
    ("manifest", "text", "is_dependency"),
    [
        ("setup.cfg", "[options]\noldclock = False\n", False),
        ("setup.cfg", "[options]\ninstall_requires =\n  oldclock==1\n", True),
        ("pyproject.toml", '[tool.lint]\nignore = [\n  "oldclock",\n]\n', False),
        ("pyproject.toml", '[tool.uv]\ndev-dependencies = [\n  "oldclock",\n]\n', True),
        ("pyproject.toml", '[tool.x]\n[tool.poetry.dependencies]\noldclock = "^1"\n', True),
    ],
)
def test_a_tools_setting_is_no_dependency(repo, manifest, text, is_dependency):
    repo.commit("Start", {manifest: text})
    repo.commit("Remove oldclock, because it is deprecated", {manifest: ""})
    assert refs(repo) == ["dependency/oldclock"] * is_dependency


def test_a_maven_projects_parent_is_no_dependency(repo):
    pom = "<project>\n{}<artifactId>shop</artifactId>\n</project>\n"
    parent = "<parent>\n<artifactId>base</artifactId>\n</parent>\n"
    repo.commit("Start", {"pom.xml": pom.format(parent)})
    repo.commit("Remove base, because it is unmaintained", {"pom.xml": pom.format("")})
    assert drawn(repo) == []


def test_a_changelogs_removal_holds_while_the_name_is_gone(repo):
    entry = "`Cart.old_total`. Use `Cart.total` instead. (Pull #12)"
    changelog = f"\ufeff## 2.0.0 - 2024-05-01\r\n\r\n### Removed\r\n\r\n* {entry}\r\n"
    repo.commit("Start", {"CHANGELOG.md": changelog, "cart.py": PLAIN})

    [note] = drawn(repo)
    assert note["content"] == f"Removed in version 2.0.0: {entry.removesuffix(' (Pull #12)')}"
    assert note["valid_from"] == "2024-05-01"
    assert [each["ref"] for each in note["evidence"]] == ["CHANGELOG.md:5", "#12"]

    repo.commit("Bring it back", {"cart.py": PLAIN + "old_total = total\n"})
    assert drawn(repo) == []


def test_only_the_newest_word_on_a_platform_counts(repo):
    entries = ("Add support for Ruby 2.7.", "Drop support for Ruby 2.7.")
    entries += ("Drop support for Python 3.9.", "Drop support for Python 3.8.")
    repo.commit("Start", {"NEWS": "".join(f"- {entry}\n" for entry in entries)})
    assert [note["evidence"][0]["text"] for note in drawn(repo)] == [entries[2]]


def test_a_commit_that_explains_a_choice_holds_while_its_lines_do(repo):
    repo.commit("Start", {"report.py": EAGER})
    choice = repo.commit(ON_DEMAND, {"report.py": LAZY})
    assert refs(repo) == [f"commit/{choice}"]
    assert refs(repo, since="2090-01-01") == []

    repo.commit("Rewrite reports", {"report.py": "def report():\n    return render_table()\n"})
    assert drawn(repo) == []


def test_a_bots_commit_is_passed_over(repo):
    repo.commit("Start", {"report.py": EAGER})
    repo.commit(ON_DEMAND, {"report.py": LAZY})
    repo.git("commit", "--amend", "--no-edit", "--author", "tidy[bot] <tidy@example.com>")
    assert drawn(repo) == []


def test_a_comment_keeps_its_ref_when_it_is_moved_and_rewrapped(repo):
    repo.commit("Start", {"cart.py": PLAIN})
    wrote = repo.commit("Warn", {"cart.py": PLAIN.replace("    ", f"    # {WARNING}\n    ")})

    [note] = drawn(repo)
    assert (
        note["content"]
        == f"{WARNING} (About `total` in cart.py, at `{PLAIN.splitlines()[1].strip()}`.)"
    )
    assert [each["ref"] for each in note["evidence"]] == ["cart.py:2", wrote]
    assert note["valid_from"] == note["evidence"][1]["at"]

    odd, wrapped = "söme dir/:odd [1].c", WARNING.replace(", ", ",\r\n * ")
    repo.commit("Port it", {"cart.py": None, odd: f"\ufeff/* {wrapped} */\r\nint x;\r\n"})
    assert [(each["ref"], each["files"]) for each in drawn(repo)] == [(note["ref"], [odd])]


def test_a_comment_ranks_lower_once_the_code_under_it_is_rewritten(repo):
    other = "Do not round taxes early, because each lost cent silently corrupts a refund."
    files = {"a.py": f"# {WARNING}\nprint(1)\n", "b.py": f"# {other}\nprint(1)\n"}
    commit_in(repo, 2020, "Start", files)
    [first], [second] = (note["files"] for note in drawn(repo))

    repo.commit("Rewrite it", {first: files[first].replace("print(1)", "log(2)")})
    assert [note["files"] for note in drawn(repo)] == [[second], [first]]


@pytest.mark.parametrize(
    ("path", "public", "private"),
    [
        ("a.rs", "/// {}\npub fn total() {{}}\n", "/// {}\nfn total() {{}}\n"),
        ("b.go", "// Cents says: {}\nvar Cents = 1\n", "// cents says: {}\nvar cents = 1\n"),
        ("a.go", "\t// {}\n\tTotal int\n", "\t// {}\n\ttotal int\n"),
    ],
)
def test_a_comment_on_public_api_needs_more_to_be_drawn(repo, path, public, private):
    mild = "Totals are kept in cents rather than in euros, because floats drift."
    repo.commit("Start", {path: public.format(mild)})
    assert drawn(repo) == []

    repo.commit("Hide it", {path: private.format(mild)})
    assert len(drawn(repo)) == 1


def test_copies_of_a_comment_are_one_candidate(repo):
    repo.commit("Start", {"a.go": f"// {WARNING}\n", "b.sql": f"-- {WARNING}\n"})
    assert [note["files"] for note in drawn(repo)] == [["a.go", "b.sql"]]


def test_what_is_not_the_teams_settled_word_on_its_product_is_passed_over(repo):
    comment = f"// {WARNING}\n"
    aside = ("vendor/a.go", "tests/a.js", "examples/a.rs", "README.md", ".env")
    files = dict.fromkeys(aside, comment) | {
        "made.go": f"// Code generated by a tool. DO NOT EDIT.\n\n{comment}",
        "inline.rs": f"#[cfg(test)]\nmod tests {{\n{comment}}}\n",
        "shared.rs": f"#[cfg(test)]\npub(crate) mod tests {{\n{comment}}}\n",
        "shop-testing-support/a.kt": comment,
        "todo.js": f"// TODO: {WARNING}\n",
        "legal.js": "// Do not remove this copyright notice, because the terms require it.\n",
        "unsure.js": f"// Maybe {WARNING}\n",
        "private.js": f"// <private>\n\n{comment}\n// </private>\n",
        "steps.js": "// Add up the lines of the cart, so that we have a total to show.\n",
        "binary.dat": f"{comment}\0",
    }
    repo.commit("Start", files)
    (repo.folder / "uncommitted.js").write_text(comment)
    assert drawn(repo) == []


def test_a_secret_in_a_comment_is_masked(repo):
    token = "ghp_" + "a1B2c3" * 6
    repo.commit("Start", {"a.py": f"# {WARNING} The feed takes {token} as its key.\n"})
    [note] = drawn(repo)
    assert token not in str(note)


def test_a_shallow_clone_draws_nothing_from_the_commit_where_it_ends(repo, tmp_path):
    repo.commit("Start", {"report.py": EAGER, "a.py": f"# {WARNING}\n"})
    repo.commit(ON_DEMAND, {"report.py": LAZY})
    repo.git("clone", "--quiet", "--depth", "1", repo.folder.as_uri(), str(tmp_path / "shallow"))

    [note] = drawn(repo, folder=tmp_path / "shallow")
    assert [each["kind"] for each in note["evidence"]] == ["comment"]


def test_the_list_is_capped_ranked_and_not_led_by_one_file(repo):
    def warning(n):
        return f"# Never mix a{n}aa, b{n}bb, c{n}cc, d{n}dd and e{n}ee, because f{n}ff crashes.\n\n"

    crowded = "".join(map(warning, range(MOST_CANDIDATES + 10)))
    repo.commit("Start", {"crowded.py": crowded, "quiet.py": warning(999)})

    notes = drawn(repo)
    confidences = [note["confidence"] for note in notes]
    assert len(notes) == MOST_CANDIDATES and ["quiet.py"] in [note["files"] for note in notes[:2]]
    assert confidences == sorted(set(confidences), reverse=True)
    assert (confidences[0], confidences[-1]) == (0.95, 0.2)
