import pytest

from teamlore.local.codemap.files import has_digest
from teamlore.local.codemap.scan import scan_code
from teamlore_core.errors import Invalid


@pytest.fixture
def mapped(shell, monkeypatch):
    """Writes files, and returns the map of their folder."""
    monkeypatch.setenv("HOME", str(shell.home))
    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(shell.home / "state"))

    def write_and_map(files):
        for name, content in files.items():
            file = shell.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return scan_code(shell.folder).files

    return write_and_map


def empty(names):
    return dict.fromkeys(names.split(), "")


def test_python_imports_resolve_across_roots(mapped):
    files = mapped(
        empty("api/src/shop/__init__.py api/src/shop/tax.py api/src/shop/json.py tools/yaml.py")
        | empty("core/money/__init__.py core/money/units.py api/src/shop/cart/__init__.py")
        | {
            "api/src/shop/cart/total.py": "import json, yaml, money.units as u\n"
            "from .. import tax\nfrom . import Cart\ndef f():\n    from redis.asyncio import R",
            "tools/seed.py": "import yaml\nfrom shop.cart.total import f",
        }
    )
    total = files["api/src/shop/cart/total.py"]
    assert total.imports == [
        "api/src/shop/cart/__init__.py",
        "api/src/shop/tax.py",
        "core/money/units.py",
    ]
    assert total.packages == ["json", "redis", "yaml"]
    assert files["tools/seed.py"].imports == ["api/src/shop/cart/total.py", "tools/yaml.py"]


def test_typescript_imports_follow_index_files_aliases_and_workspaces(mapped):
    main = mapped(
        empty(
            "web/src/cart/index.tsx web/src/tax.ts web/src/lib/money.ts web/old.cjs ui/src/index.ts"
        )
        | {
            "base.json": '{/* shared */ "compilerOptions": {"paths": {"@/*": ["web/src/*"],},}}',
            "web/tsconfig.json": '\ufeff{"extends": "../base"}',
            "ui/package.json": '{"name": "@shop/ui", "main": "dist/index.js"}',
            "web/src/main.ts": 'import "./cart"; export * from "./tax.js"; import("@/lib/money");'
            'require("../old.cjs"); import a from "@shop/ui"; import b from "@acme/kit/deep";'
            'import fs from "node:fs"; import "./gone"; import "https://cdn.example/x.js"',
        }
    )["web/src/main.ts"]
    assert main.imports == [
        "ui/src/index.ts",
        "web/old.cjs",
        "web/src/cart/index.tsx",
        "web/src/lib/money.ts",
        "web/src/tax.ts",
    ]
    assert main.packages == ["@acme/kit", "fs"]


def test_go_and_java_imports_resolve_by_package(mapped):
    java = "src/main/java/shop"
    files = mapped(
        empty("svc/cart/a.go svc/cart/b.go svc/cart/a_test.go")
        | empty(f"{java}/Line.java {java}/Idle.java {java}/tax/Vat.java {java}/pay/Card.java")
        | {
            "svc/go.mod": "module example.com/shop\r\n",
            "svc/main.go": 'package main\nimport (\n"fmt"\nc "example.com/shop/cart"\n)',
            f"{java}/Cart.java": "package shop; import static shop.tax.Vat.RATE; import shop.pay.*;"
            "import java.util.List; class Cart { List<Line> lines; Card card; }",
        }
    )
    main, cart = files["svc/main.go"], files[f"{java}/Cart.java"]
    assert (main.imports, main.packages) == (["svc/cart/a.go", "svc/cart/b.go"], ["fmt"])
    assert cart.imports == [f"{java}/Line.java", f"{java}/pay/Card.java", f"{java}/tax/Vat.java"]
    assert cart.packages == ["java.util"]
    assert files["svc/cart/a_test.go"].is_test and not main.is_test


def test_rust_paths_resolve_to_their_deepest_module(mapped):
    files = mapped(
        empty("src/tax/mod.rs src/tax/vat.rs src/cart/line.rs src/pay.rs money/src/lib.rs")
        | {
            "money/Cargo.toml": '[package]\nname = "shop-money"',
            "src/lib.rs": "mod cart; pub mod tax;",
            "src/cart.rs": "mod line; use crate::tax::{self, vat::Rate as R}; "
            "use shop_money::Money;"
            "use serde::Serialize; fn f() { super::pay::charge() } mod tests { use super::*; }",
        }
    )
    assert files["src/lib.rs"].imports == ["src/cart.rs", "src/tax/mod.rs"]
    assert files["src/cart.rs"].imports == [
        "money/src/lib.rs",
        "src/cart/line.rs",
        "src/pay.rs",
        "src/tax/mod.rs",
        "src/tax/vat.rs",
    ]
    assert files["src/cart.rs"].packages == ["serde"]


@pytest.mark.parametrize("in_git", [True, False])
def test_only_what_the_team_writes_is_mapped(mapped, shell, in_git):
    if in_git:
        shell.git("init", "--quiet")
    (shell.home / "private.py").write_text("KEY = 1")
    (shell.folder / "outside.py").symlink_to(shell.home / "private.py")
    (shell.folder / "loop.py").symlink_to("loop.py")
    kept = empty("a/keep.log a/résumé.md -x.py") | {"a/it's [odd].py": "# Generated IDs.\n"}
    files = mapped(
        kept
        | {".gitignore": "*.log\r\nout/\r\n!\r\n", "a/.gitignore": "!keep.log"}
        | empty("run.log out/a.py node_modules/b/c.js vendor/d.go yarn.lock e.min.js f\\g.py")
        | {
            "api.go": "// Code generated by protoc. DO NOT EDIT.\npackage api",
            "bundle.js": "var a=1;" * 500,
            "blob.dat": bytes(range(256)),
        }
    )
    assert files.keys() == {*kept, ".gitignore", "a/.gitignore"}


def test_a_file_of_secrets_goes_by_its_path_alone(mapped):
    first = mapped({".env.local": "PIN=1234", "secrets.py": "def rotate(): ..."})
    assert (first[".env.local"].sketch, first[".env.local"].tokens) == ([], 0)
    assert mapped({".env.local": "PIN=9876"}) == first
    assert first["secrets.py"].exports


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_maps_the_same_however_it_was_saved(mapped, shell, encoding):
    text = '"""Prices a café."""\n\ndef total():\n    pass\n'
    clean, file = mapped({"cart.py": text})["cart.py"], shell.folder / "cart.py"
    assert mapped({"cart.py": text.replace("\n", "\r\n").encode(encoding)})["cart.py"] == clean
    assert has_digest(file, clean.digest)
    file.write_text(text + "TAX = 2")
    assert not has_digest(file, clean.digest) and not has_digest(
        file.with_name("gone.py"), clean.digest
    )


def test_a_damaged_cache_is_done_without(mapped, shell):
    first = mapped({"cart.py": "def total(): ..."})
    (cache,) = (shell.home / "state/code").iterdir()
    cache.write_text("{")
    assert mapped({}) == first


def test_a_folder_with_nothing_to_map_is_an_error_and_not_an_empty_map(mapped):
    with pytest.raises(Invalid, match="no files to map"):
        mapped({"yarn.lock": ""})


def test_a_file_in_another_encoding_is_named_and_keeps_its_place_in_the_map(tmp_path):
    (tmp_path / "menu.py").write_bytes('"""Café."""'.encode("cp1252"))
    (tmp_path / "logo.dat").write_bytes(b"\xff\x01\0\0")
    (tmp_path / "parts.js").write_bytes(b"export const SEPARATOR = '\0'")
    found = scan_code(tmp_path)
    assert list(found.undecodable) == ["menu.py", "parts.js"]
    assert "UTF-8" in found.undecodable["menu.py"]
    assert found.manifest(["menu.py", "gone.py"]) == ["menu.py"]


def test_private_text_in_a_doc_comment_stays_out_of_the_map(tmp_path):
    doc = '"""<private>Ask Quokka. Or Marmot.</private> Adds up carts."""'
    (tmp_path / "cart.py").write_text(f"{doc}\ndef total():\n    {doc}\n")
    mapped = repr(scan_code(tmp_path).files["cart.py"]).lower()
    assert mapped.count("adds up carts.") == 2 and not ("quokka" in mapped or "marmot" in mapped)


def test_a_link_to_an_ignored_file_is_not_mapped(mapped, shell):
    shell.git("init", "--quiet")
    for name, target in {"a.py": "mine.py", "b.py": ".git/config", "c.py": "ours.py"}.items():
        (shell.folder / name).symlink_to(target)
    files = mapped({".gitignore": "mine.py", "mine.py": "MINE = 1", "ours.py": "OURS = 1"})
    assert files.keys() == {".gitignore", "c.py", "ours.py"}
