import pytest

from teamlore.agents.transcripts.distiller import distil
from teamlore.agents.transcripts.logs import read_log
from teamlore_core.quoting import framed, quoted
from tests.client.agents.sample_logs import CWD, ClaudeLog, aider_log

ASSERTION = "E       AssertionError: assert 3 == 4\n1 failed in 0.31s"
DECISION = "I chose Postgres for carts because checkout needs transactions."


@pytest.fixture
def log(tmp_path):
    return ClaudeLog(tmp_path)


def test_a_search_leads_to_the_definition(log):
    hits = "src/views.py:7:    apply_tax(cart)\nsrc/tax.py:12:def apply_tax(cart):"
    log.runs("rg -n apply_tax", hits + "\nnode_modules/x/a.js:1:function apply_tax() {")

    [trace] = log.findings()
    assert trace.content == 'Search for "apply_tax": found in src/tax.py:12'
    assert trace.files == ("src/tax.py",)


def test_a_search_with_many_hits_counts_once_one_is_opened(log):
    files = "\n".join(f"{CWD}/src/{name}.py" for name in "abcde")
    log.calls("Grep", f"Found 5 files\n{files}", pattern="retry")
    assert log.notes() == []
    assert log.reads("src/d.py").notes() == ['Search for "retry": found in src/d.py']


def test_a_working_command_is_told_once_and_without_its_plumbing(log):
    log.runs(f"cd {CWD}/web && CI=1 pnpm test 2>&1 | tail -5", "12 passed").runs("pnpm test a.ts")
    log.runs("cargo build | tail", "error[E0432]: unresolved import").runs("pytest --version")
    log.runs("/home/dev/.local/bin/mypy").runs("mkdir build").runs("cd /opt/other && make")

    assert log.notes() == ["Tests run with `CI=1 pnpm test` in web/."]


@pytest.mark.parametrize(
    ("failing", "error", "working"),
    [
        ("pytest", "ModuleNotFoundError: No module named 'shop'", "uv run pytest"),
        ("npm test", "sh: vitest: command not found", "pnpm test"),
        ("python seed.py", "KeyError: 'DB_URL'", "DB_URL=sqlite:// python3 seed.py"),
        ("go test ./...", "pg_test.go: undefined: fixture, build failed", "go test -tags db ./..."),
        ("pip install psycopg2", "Error: pg_config not found", "pip install psycopg2-binary"),
    ],
)
def test_a_dead_end_names_the_command_that_worked_instead(log, failing, error, working):
    log.fails(failing, f"Starting\n{error}\nBye").runs("git status").runs(working)

    assert log.notes("dead_end") == [f"`{failing}` failed: “{error}”. What worked: `{working}`."]


def test_a_dead_end_names_what_had_to_be_run_first(log):
    log.fails("make test", "Error: connect ECONNREFUSED 127.0.0.1:5432")
    log.runs("docker compose up -d db").runs("make test")

    assert log.notes("dead_end")[0].endswith("It passed after `docker compose up -d db`.")


def test_a_dead_end_names_the_edit_that_did_not_help(log):
    log.fails("pytest", ASSERTION).edits("src/view.py").fails("pytest", ASSERTION)
    log.says("Hm. The totals test fails because `round` rounds half to even.")
    log.edits("src/money.py").runs("pytest")

    assert log.notes("dead_end") == [
        "`pytest` failed: “AssertionError: assert 3 == 4”. No help: editing src/view.py. It passed "
        "after editing src/money.py. The totals test fails because `round` rounds half to even."
    ]


def test_a_command_that_stops_at_a_question_has_failed(log):
    log.runs("npx create-shop web", "\x1b[36m?\x1b[39m Use a database? › No / Yes")
    log.runs("npx create-shop web --yes", "Created.")

    assert "Use a database?”. What worked: `npx create-shop web --yes`" in log.notes()[0]


def test_ordinary_work_is_no_dead_end(log):
    log.fails("pytest", ASSERTION).edits("src/money.py").runs("pytest")
    log.fails("cargo test", "error: connection timed out").runs("cargo test")
    log.fails("pytest a.py", "ImportError: no").runs("pytest b.py").runs("npm test")
    log.fails("go test ./...", "The user doesn't want to proceed: error").runs("go test -v ./...")

    assert log.notes("dead_end") == []


def test_what_still_fails_at_the_end_is_tied_to_the_task(log):
    for _ in range(2):
        log.edits("next.config.js").fails("npm run build", "TypeError: generate is not a function")

    assert log.notes(final=False) == []
    [finding] = log.findings()
    assert finding.content.endswith("No help: editing next.config.js. No fix was found.")
    assert (finding.as_item("export")["lifetime"], finding.as_item(None)["lifetime"]) == (
        "task",
        "persistent",
    )


def test_an_edit_that_broke_the_tests_and_was_undone_is_a_dead_end(tmp_path):
    log = aider_log(
        tmp_path,
        *("#### speed it up", "> Applied edit to cart.py", "> Commit 1a2b3c4 Cache totals", ""),
        *("#### /test pytest", "> E   KeyError: 'total'", "> 1 failed in 2s", ""),
        *("#### /undo", "> Removed: 1a2b3c4 Cache totals"),
    )

    assert [each.content for each in distil(read_log(log), tmp_path).notes] == [
        "Undone in cart.py: “Cache totals”. With it, `pytest` failed: “KeyError: 'total'”."
    ]


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        (DECISION, "decision"),
        ("I'll use a queue instead of cron, since jobs must survive restarts.", "decision"),
        ("I tried pooling in the worker, but forks share sockets. Open one instead.", "dead_end"),
        ("Mocking the clock doesn't work because the driver reads it in C.", "dead_end"),
        ("`tax.py` computes the rate for each country and product class.", "discovery"),
        ("Rounding is handled in `src/tax.py`.", "discovery"),
        ("Let me use a search because the file is long.", None),
        ("I'll use the Read tool because the file is long.", None),
        ("Maybe we decided on Postgres for carts?", None),
        ("Mocking the clock doesn't work because the driver probably reads it in C.", None),
        ("That doesn't work because it is empty.", None),
        ("`tax.py` - Added a check for the empty list of items.", None),
        ("`other.py` computes the rate for each country and product class.", None),
        (f"```\n{DECISION}\n```", None),
    ],
)
def test_what_the_agent_says_counts_if_it_is_sure_and_stands_alone(log, said, kind):
    found = log.reads("src/tax.py").says(said).findings()
    assert [(each.kind, each.content) for each in found] == ([(kind, said)] if kind else [])


@pytest.mark.parametrize("opening", ["Okay, ", "Understood: ", "Great! "])
def test_a_pleasantry_is_no_part_of_a_note(log, opening):
    assert log.says(opening + DECISION).notes() == [DECISION]


def test_the_users_words_stay_personal_even_in_the_agents_mouth(log):
    log.user("We decided to bill in cents. Carts belong in Postgres, checkout needs transactions.")
    log.says("Got it, we decided to bill in cents.").says(DECISION)

    assert [(each.content, each.is_personal) for each in log.findings()] == [
        ("We decided to bill in cents.", True),
        (DECISION, True),
    ]


def test_a_todo_in_the_users_words_is_no_title(log):
    log.user("Please export the secret merger report").plans("Export the secret merger report")
    log.fails("npm test", "jest: not found").runs("pnpm test")

    assert "merger" not in repr([finding.as_item(None) for finding in log.findings()])


def test_a_private_name_is_not_captured_when_the_agent_repeats_it(log):
    log.user("Rename it. <private>The codename is Marmot.</private>").plans("Rename Marmot", "Test")
    log.runs("rg Marmot", "a.py:1:Marmot = 1").says("I chose a flag for Marmot because it is new.")

    distilled = distil(read_log(log.path), log.path.parent)
    assert (distilled.notes, [todo.content for todo in distilled.todos]) == ([], ["Test"])


@pytest.mark.parametrize(
    "recall",
    [
        lambda log, note: log.injected(framed([quoted(note, "ada")])),
        lambda log, note: log.calls("mcp__teamlore__recall", framed([quoted(note, "ada")])),
        lambda log, note: log.runs("teamlore recall carts", note),
        lambda log, note: log.reads("AGENTS.md", note),
    ],
)
def test_what_was_recalled_is_not_captured_again_in_other_words(log, recall):
    recall(log, "Carts are stored in Postgres, as checkout needs transactions.")
    assert log.says(DECISION).notes() == []


def test_following_a_recalled_command_does_not_reinforce_it(log):
    log.injected(framed([quoted("Tests run with `pnpm test`.", "environment", "ada's agent")]))
    assert log.runs("pnpm test").notes() == []


def test_a_note_holds_one_error_line_and_no_secret_or_home_path(log):
    error = f"OSError: {CWD}/a.py cannot open /home/dev/.pg/key for postgres://app:tulip-8841@db/x"
    log.fails("pytest", "noise\n" * 50 + error + " and so on" * 40).runs("uv run pytest")

    [note] = log.notes("dead_end")
    assert "OSError: a.py cannot open … for" in note
    assert not any(word in note for word in ("noise", "tulip", "/home")) and len(note) < 250


def test_a_log_from_windows_gives_the_same_paths(tmp_path):
    log = ClaudeLog(tmp_path, cwd=r"C:\Users\dev\shop")
    log.calls("Grep", r"c:\Users\dev\shop\src\tax.py:12:def apply_tax():", pattern="apply_tax")

    assert log.notes() == ['Search for "apply_tax": found in src/tax.py:12']
