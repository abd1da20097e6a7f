import pytest

from teamlore.instructions.rules import applicable_rules


def test_the_rules_of_the_files_in_play(tmp_path):
    files = {
        "AGENTS.md": "Root <private>and a secret</private>".encode("utf-16"),
        "api/AGENTS.md": b"Hidden by the override",
        "api/AGENTS.override.md": b"\xef\xbb\xbfApi",
        "web/AGENTS.md": b"Web",
        ".claude/rules/all.md": b"Always",
        ".claude/rules/py.md": b'---\r\npaths:\r\n  - "api/**/*.{py,pyi}"\r\n---\r\nPython',
        ".cursor/rules/ts.mdc": b"---\nglobs: *.ts,*.tsx\nalwaysApply: false\n---\nTypeScript",
        ".cursor/rules/manual.mdc": b"---\nglobs:\nalwaysApply: false\n---\nOn request",
        "../outside.md": b"Outside",
    }
    root = tmp_path / "repo"
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    (root / ".claude/rules/link.md").symlink_to(tmp_path / "outside.md")

    def texts(*paths):
        return [rule["text"] for rule in applicable_rules(str(root), list(paths))]

    assert texts("api/v1/orders.py") == ["Api", "Root", "Always", "Python"]
    assert texts("web/app.tsx") == ["Web", "Root", "Always", "TypeScript"]


@pytest.mark.parametrize("link", ["AGENTS.md", ".claude/rules/all.md"])
@pytest.mark.parametrize(
    ("target", "is_read"),
    [
        ("CLAUDE.md", True),
        ("docs/style.md", True),
        (".env", False),
        ("deploy/prod.env", False),
        ("notes/diary.md", False),
        (".git/description", False),
        ("library/ignored.md", False),
    ],
)
def test_a_link_is_followed_only_to_a_file_that_the_team_shares(shell, link, target, is_read):
    shell.git("init", "--quiet")
    shell.git("init", "--quiet", "library")
    files = {".gitignore": ".env\nnotes/\n", "library/.gitignore": "ignored.md", target: "Text"}
    for name, text in files.items():
        (shell.folder / name).parent.mkdir(exist_ok=True)
        (shell.folder / name).write_text(text)
    (shell.folder / link).parent.mkdir(parents=True, exist_ok=True)
    (shell.folder / link).symlink_to(shell.folder / target)

    found = applicable_rules(str(shell.folder), ["a.py"])
    assert found == ([{"path": link, "text": "Text"}] if is_read else [])
