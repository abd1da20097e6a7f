"""Where each target starts from: small inputs that between them use most of its syntax."""

import tempfile
from pathlib import Path

from teamlore.instructions.block import with_block
from tests.client.agents.sample_logs import ClaudeLog, CodexLog, aider_log
from tests.fuzz.targets import TOKEN

_MARKDOWN = [
    "---\ntitle: Queues\nstatus: accepted\nauthors: [ops, web]\ndate: 2025-01-15\n---\n"
    "# 3. Use a job table\n\n## Considered Options\n\n* Redis\n* A table\n\n## Decision\n\n"
    'Chosen option: "A table", because [ADR 2](0002.md) and [[0001|one]] are ~~not~~ `slow`.\n',
    '+++\ntitle = "Dates"\n+++\nDates\n=====\n\n| Status | Date |\n| --- | --- |\n'
    "| Superseded by [4][n] | 3 May 2024 |\n\n> 1. a<br>b &amp; <name>\n\n```sh\nmake\n```\n"
    "<!-- gone --><p>Deciders: ops and web</p>\n\n[n]: 0004.md 'four'\n![a](b)\n",
]
_RESTRUCTUREDTEXT = [
    ".. _adr-3:\n\nUse a job table\n===============\n\n:Status: Accepted\n:Date: 2025-01-15\n\n"
    "Decision\n--------\n\nSee :ref:`two <adr-2>`, `docs <https://example.com>`_, ``x`` and "
    "|y|_ [1]_.\n\n.. |y| replace:: why\n.. _y: https://example.com\n.. [1] A note.\n\n"
    ".. code-block:: sh\n   :linenos:\n\n   make\n\n.. seealso:: * one\n\n#. a\n#. b::\n\n     c\n",
    "+--------+---+\n| Status | Rejected |\n+========+===+\n| a      | b |\n+--------+---+\n\n"
    "=== ===\na   b\n=== ===\n\n.. list-table::\n   :widths: 1 2\n\n   * - a\n     - b\n\n"
    '.. csv-table::\n\n   "a", b\n\n.. contents::\n.. role:: r(code)\n.. math:: x\n'
    ".. image:: a.png\n   :scale: 5\n.. |u| unicode:: 0x41\n\n"
    "term : kind\n   -a  b\n\n| l\n>>> 1\n",
]
_ASCIIDOC = [
    "[[adr-3]]\n= Use a job table\n:revdate: 2025-01-15\n\nStatus:: Accepted\n\n== Decision\n\n"
    "*See* xref:0002.adoc[two], <<adr-1,one>> and https://example.com[_docs_].\n\n. a\n** b\n+\n"
    "[source]\n----\nmake\n----\n////\nx\n////\n|===\n|Status |Date\nh|Proposed a|1 May\n|===\n"
]
_PLAIN = [
    "Use a job table\n\nStatus: accepted\nDate: 15/01/2025\nAuthor: ops <ops@example.com>\n\n"
    "Options\n- Redis\n2) A table\n\nDecision\n--------\nUse `jobs`. It replaces ADR 2.\n## End\n"
]
_DIFFS = [
    'diff --git a/a b.py "b/\\303\\251.py"\nsimilarity index 90%\nrename from a b.py\n'
    'rename to "\\303\\251.py"\n--- a/a b.py\n+++ "b/\\303\\251.py"\n@@ -1,2 +1,2 @@ def f():\n'
    " x\n-y\n+z\n\\ No newline at end of file\ndiff --git a/l b/l\nnew file mode 100644\n"
    "Binary files /dev/null and b/l differ\ndiff --cc m\n@@@ -1 -1 +1 @@@\n",
    "\x1b[1m--- a.orig\t1970-01-01 00:00\n+++ a\n@@ -0,0 +1,3 @@\n+-----BEGIN PRIVATE KEY-----\n"
    f"+QUJD\n+-----END PRIVATE KEY-----\n-{TOKEN}\n-- \nBinary files a and b differ\n",
]
_INSTRUCTIONS = [
    "---\nglobs: ['src/*.{ts,tsx}']\npaths:\n  - a/\nalwaysApply: false\n---\n# Style\n\n"
    "- Use tabs\n  - always\n- @docs/a.md\n\nNever:\n1. x\n\n~~~\n@a\n~~~\n<!-- c -->\n"
    "<private>p</private><team-notes>\nq</team-notes>\n\n| a |\n| - |\n"
]
_SECRETS = [
    f"postgres://app:tulip-8841@db.example/app {TOKEN} Authorization: Bearer abc123def456 "
    "curl -u a:b1 mysql -pabc password = 'a b' the api key for x is now 9f8e7d6c5b4a39281716 "
    "--token abc12345 ?sig=abcdefghijklmnopqrstu eyJhbGciOiJI.eyJzdWIiOiIx.c2ln",
    "-----BEGIN RSA PRIVATE KEY-----\nQUJDREVGR0hJSktMTU5PUA==\n-----END RSA PRIVATE KEY-----\n"
    "a@example.com 4111 1111 1111 1111 ssn 078-05-1120 +44 20 7946 0958 call me on 0123456789",
]


def _transcripts():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        claude = ClaudeLog(folder).user("From now on, always use uv. <private>Marmot</private>")
        claude.plans("Export orders").fails("pip install x | tail", "ModuleNotFoundError: x")
        claude.runs("uv pip install x").says(
            f"We decided to use `csv` with {TOKEN}, as it is fast."
        )
        search = ClaudeLog(folder, "three").user("Where is the total computed?")
        search.calls("Grep", "a.py:1:total", pattern="total").reads("a.py", "1\ttotal")
        search.edits("a.py").fails("pytest -q", "1 failed").runs("git checkout -- a.py")
        codex = CodexLog(folder).message("user", "No, we never mock the database.")
        codex.calls("shell", "Exit code: 1\nOutput:\nE: x", command=["sh", "-c", "sed -n 1,5p a"])
        codex.calls("update_plan", "", plan=[{"step": "Export", "status": "in_progress"}])
        aider = aider_log(
            folder,
            *("#### We chose tabs over spaces", "That failed because `a.py` is read-only."),
            *("> Applied edit to a.py", "> Commit 1a2b3c4 Use tabs", "#### /test pytest"),
            *("> 1 failed", "#### /undo", "> Removed: 1a2b3c4 Use tabs"),
            "> Tokens: 1.2k sent, 30 received.",
        )
        return [log.read_text() for log in (claude.path, search.path, codex.path, aider)]


SEEDS = {
    "markdown": _MARKDOWN,
    "restructuredtext": _RESTRUCTUREDTEXT,
    "asciidoc": _ASCIIDOC,
    "plain": _PLAIN,
    "transcript": _transcripts(),
    "diff": _DIFFS,
    "sync-block": [
        with_block(_INSTRUCTIONS[0], "- A note"),
        with_block("\ufeffread: a\r\n", "- b", comment="# ") + "c\r\n",
    ],
    "instructions": _INSTRUCTIONS,
    "redaction": _SECRETS,
}
