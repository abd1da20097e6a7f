"""The findings that can block: broken rules, and reverted changes that are made again."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from teamlore_core.diffs import parse_diff
from teamlore_core.errors import Invalid
from teamlore_core.line_hashes import line_hashes
from teamlore_core.models.check import CheckRequest
from teamlore_core.models.rules import CheckRule
from teamlore_engine.check import reverts, rules
from teamlore_engine.check.change import read_change
from tests.engine.test_check import adding, diff, note


def broken(change, *, partial=False, **rule):
    """Return the file and line of each match, marked with `?` if it does not block."""
    (kind, value), *_ = rule.items()
    del rule[kind]
    memory = note("rule", content="A rule.", rules=[CheckRule(kind=kind, value=value, **rule)])
    read = read_change(CheckRequest(namespace="shop", diff=change))
    groups = rules.broken(read, [memory], is_partial=partial)
    return [f"{m.file}:{m.line}{'' if m.blocking else '?'}" for group in groups for m in group]


@pytest.mark.parametrize(
    ("path", "line", "module"),
    [
        ("a.py", "import pickle", "pickle"),
        ("a.py", "    import os, pickle as p", "pickle"),
        ("a.py", "from shop.db.orm import Session", "shop.db"),
        ("a.py", "from shop import api, db", "shop.db"),
        ("a.ts", "import { get } from 'lodash/fp'", "lodash"),
        ("a.ts", '} from "@acme/legacy";', "@acme/legacy"),
        ("a.js", "const m = require('moment')", "moment"),
        ("a.js", "await import('moment')", "moment"),
        ("a.go", '\tlog "github.com/sirupsen/logrus"', "github.com/sirupsen/logrus"),
        ("a.go", 'import "os/exec"', "os/exec"),
        ("a.rs", "pub use tokio::{sync, time};", "tokio::time"),
        ("A.java", "import static org.junit.Assert.fail;", "org.junit"),
        ("a.cs", "using Newtonsoft.Json;", "Newtonsoft"),
        ("a.cpp", "#include <boost/any.hpp>", "boost"),
        ("a.rb", "require 'open-uri'", "open-uri"),
        ("src/ui/a.ts", "import csrf from '@/stores/csrf'", "src/stores/csrf"),
        ("src/ui/a.ts", "import csrf from '../stores/csrf.js'", "@/stores/csrf"),
        ("src/ui/a.ts", "import old from '../legacy/api'", "src/legacy"),
        ("lib/shop/a.rb", "require_relative 'totp'", "shop/totp"),
        ("src/shop/api/a.py", "from ..db import orm", "shop.db"),
        ("shop/a.py", "from . import db", "shop.db"),
    ],
)
def test_an_import_is_found_in_any_language(path, line, module):
    assert broken(adding(path, line), forbid_import=module) == [f"{path}:1"]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "import momentum"),
        ("a.py", "from shop import moment"),
        ("a.py", "# import moment"),
        ("a.py", '"""Example.\n\nimport moment\n"""'),
        ("a.py", "moment = now()"),
        ("a.ts", "import moment from 'dayjs'"),
        ("a.ts", "import moment, {"),
        ("a.ts", "Buffer.from('moment')"),
        ("a.ts", "import x from './moment'"),
        ("a.go", '\t"moment",'),
        ("README.md", "import moment"),
        ("moment/a.ts", "import x from './b'"),
        ("a.ts", "const example = `\nimport x from 'moment'\n`"),
        ("a.py", 'SOURCE = """\nimport moment\n"""'),
        ("a.rb", "text = <<~RUBY\n  require 'moment'\nRUBY"),
        ("a.rb", "=begin\nrequire 'moment'\n=end"),
    ],
)
def test_what_only_resembles_an_import_is_none(path, line):
    assert broken(adding(path, line), forbid_import="moment") == []


@pytest.mark.parametrize(
    ("path", "line", "is_declared"),
    [
        ("package.json", '"left-pad": "^1.3.0",', True),
        ("package.json", '"left-pad": "workspace:*"', True),
        ("package.json", '"left-pad": "node pad.js",', False),
        ("package.json", '"left-pad-cli": "1.0.0",', False),
        ("package.json", '"pad": "npm:left-pad@1.3.0"', True),
        ("package.json", '"resolutions": {\n  "left-pad": ">=1.3"', False),
        ("package.json", '"scripts": {},\n"devDependencies": {\n  "left-pad": "1"', True),
        ("shop.gemspec", "s.add_runtime_dependency 'left-pad'", True),
        ("requirements-dev.txt", "Left_Pad[fast]>=1 ; python_version > '3'", True),
        ("requirements.txt", "# left-pad is banned", False),
        ("pyproject.toml", '    "left-pad>=1,<2",', True),
        ("pyproject.toml", 'dependencies = ["httpx", "left-pad"]', True),
        ("pyproject.toml", 'name = "left-pad"', False),
        ("Cargo.toml", 'left_pad = { version = "1" }', True),
        ("Cargo.toml", "[dev-dependencies.left-pad]", True),
        ("Gemfile", "gem 'left-pad', '~> 1'", True),
        ("pom.xml", "<artifactId>left-pad</artifactId>", True),
        ("build.gradle", "implementation 'io.pad:left-pad:1.0'", True),
        ("pad.py", '"left-pad": "1.0"', False),
    ],
)
def test_a_dependency_is_found_only_where_a_manifest_declares_it(path, line, is_declared):
    assert bool(broken(adding(path, line), forbid_dependency="left-pad")) == is_declared


def test_an_import_after_a_long_string_is_found():
    change = adding("a.ts", "const a = `\n${b}`\nconst c = `d`\nimport x from 'moment'")
    assert broken(change, forbid_import="moment") == ["a.ts:4"]


def test_a_rule_holds_in_its_paths_and_in_documents_only_if_they_ask():
    change = "".join(adding(path, "eval(x)") for path in ("src/a.py", "src/old/b.py", "src/c.md"))
    change += adding("srcs/d.py", "eval(x)")

    assert broken(change, forbid_pattern="eval", paths=["src"], except_paths=["src/old/"]) == [
        "src/a.py:1"
    ]
    assert broken(change, forbid_pattern="eval", paths=["**/*.{md,rst}"]) == ["src/c.md:1"]


def test_a_change_is_blamed_only_for_the_uses_that_it_adds():
    def found(change):
        return broken(change, forbid_pattern=r"eval\(")

    assert found(diff("a.py", "eval(a)\n", "if b:\n    eval(a)\n")) == []
    assert found(diff("a.py", "eval(a)\n", "eval(a.b)\n")) == []
    assert found(diff("a.py", "eval(a)\n", None) + adding("b.py", "eval(a)")) == []
    assert found(diff("a.py", "eval(a)\n", None) + adding("b.py", "eval(b)")) == ["b.py:1"]
    assert found(diff("a.py", "eval(a)\n", "eval(a.b)\neval(c)\n")) == ["a.py:2"]
    assert found(diff("a.py", "eval(a)\n", "eval(c)\n") + adding("b.py", "eval(a)")) == ["a.py:1"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("eval(a)  # teamlore-allow: the input is a constant\neval(b)", [2]),
        ("// Teamlore-Allow: checked above\neval(a)\neval(b)", [3]),
        ("# teamlore-allow: checked\n# noqa\neval(a)", []),
        ("// teamlore-allow: old\nimport {\n  a,\n} from eval(b)\neval(c)", [5]),
        ("eval(a)  # teamlore-allow:", [1]),
        ("eval(a) /* teamlore-allow: */", [1]),
    ],
)
def test_a_comment_with_a_reason_waives_its_line(text, lines):
    assert broken(adding("a.py", text), forbid_pattern=r"eval\(") == [f"a.py:{n}" for n in lines]


def test_a_required_line_blocks_only_where_the_diff_proves_it_missing():
    def found(change):
        return broken(change, require_import="auth", paths=["routes/"])

    assert found(adding("routes/a.py", "x = 1")) == ["routes/a.py:1"]
    assert found(adding("routes/a.py", "import auth")) == found(adding("a.py", "x = 1")) == []
    assert found(adding("routes/a.py", "# teamlore-allow: it is public")) == []
    assert found(diff("routes/a.py", "x = 1\n", "x = 2\n")) == []
    assert found(diff("routes/a.py", "import auth\n", None)) == []
    assert found(diff("routes/a.py", "import auth\nx = 1\n", "x = 1\n")) == ["routes/a.py:1?"]


def test_a_file_must_change_with_another_once_the_change_is_whole():
    rule = {"require_change": "migrations/", "paths": ["schema.sql"]}
    schema = diff("schema.sql", "a\n", "b\n")

    assert broken(schema, **rule) == ["schema.sql:1"]
    assert broken(schema, partial=True, **rule) == []
    assert broken(schema + adding("migrations/2.sql", "b"), **rule) == []


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"forbid_pattern": "(?<!a)b"}, "RE2"),
        ({"forbid_pattern": "\bnil"}, "single quotes"),
        ({"forbid_pattern": "a|"}, "empty line"),
        ({"forbid_import": "left pad"}, "not the name"),
        ({"require_pattern": "licence"}, "needs `paths`"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(rule, cause):
    with pytest.raises(Invalid, match=cause):
        broken("", **rule)


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert broken(adding("a.py", "a" * 5_000 + "!"), forbid_pattern="^(a+)+$") == []


@given(st.sampled_from(["a.py", "a.go", "Cargo.toml", "package.json"]), st.text(max_size=60))
def test_no_line_breaks_a_rule_on_a_name_that_it_lacks(path, line):
    change = adding(path, " ".join(line.split()))
    assert broken(change, forbid_import="zq9") == broken(change, forbid_dependency="zq9") == []


CACHE = "".join(f"cache_{name} = lru_cache(load_{name})\n" for name in "abcdef")


def repeats(reverted, change):
    hashes = {h for file in parse_diff(reverted) for h in line_hashes(file, is_redacted=False)}
    revert = replace(note("0123456789abcdef", content="Revert it"), undone=sorted(hashes))
    read = read_change(CheckRequest(namespace="shop", diff=change))
    return [
        match.summary for group in reverts.repeated(read, lambda _: [revert]) for match in group
    ]


def test_a_reverted_change_is_known_among_other_work_and_in_another_folder():
    again = CACHE.replace(" = ", "=").replace("cache_f", "other") + "x = compute()\n" * 3

    assert repeats(adding("old/carts.py", CACHE), adding("new/carts.py", again)) == [
        "Repeats 83% of what 0123456789 reverted"
    ]


@pytest.mark.parametrize(
    "change",
    [
        adding("carts.py", CACHE[: len(CACHE) // 2]),
        adding("orders.py", CACHE),
        diff("carts.py", CACHE, None),
        adding("carts.py", CACHE + "# teamlore-allow: the cache is now shared"),
    ],
)
def test_other_changes_repeat_nothing(change):
    assert repeats(adding("carts.py", CACHE), change) == []


def test_a_reverted_line_or_two_must_be_most_of_the_change_to_their_file():
    reverted = adding("carts.py", "import logging")

    assert repeats(reverted, reverted + adding("orders.py", CACHE))
    assert not repeats(reverted, adding("carts.py", f"import logging\n{CACHE}"))


def test_the_stored_hashes_of_lines_never_change():
    (file,) = parse_diff(diff("src/db.toml", "pool_size = 20\n", "pool_size = 200\n"))
    assert line_hashes(file, is_redacted=False) == {174745598825071, 230535900135584}
