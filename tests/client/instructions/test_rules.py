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
