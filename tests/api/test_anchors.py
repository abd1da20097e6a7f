import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore import Invalid, count_tokens
from teamlore_core.sketches import FILE_SKETCH, SYMBOL_SKETCH, share_kept, sketch
from tests.harness import Team, record


def words(name, count=300):
    return " ".join(f"{name}{number}" for number in range(count)).encode()


def mapped(ref, text=None, exports=(), **fields):
    text = text or words(ref.replace("/", "_").replace(".", "_"))
    named = [
        {
            "name": name,
            "kind": "function",
            "line": 10 * n,
            "sketch": sketch(words(name), SYMBOL_SKETCH),
        }
        for n, name in enumerate(exports, start=1)
    ]
    shape = {"exports": named, "sketch": sketch(text, FILE_SKETCH), "lines": 40}
    return {"ref": ref, "digest": "1"} | shape | fields


def import_code(member, *files):
    job = member.send("code", files, manifest=[file["ref"] for file in files])
    assert (job.state, job.errors) == ("completed", [])


def about(member, path):
    briefing = member.why(member.namespace, path)
    return {each.content for each in (*briefing.decisions, *briefing.gotchas)}


def test_every_kind_of_anchor_covers_its_files_and_no_others(writer):
    import_code(
        writer,
        mapped("src/shop/carts.py", exports=["load_cart", "save"]),
        mapped("src/shop/index.ts"),
        mapped("src/admin/index.ts", exports=["save"]),
        mapped("db/001.sql"),
    )
    stated = {"File": "src/shop/carts.py", "Folder": "src/shop", "Glob": "db/*.sql"}
    for content, file in (stated | {"Symbol": "src/shop/carts.py#save"}).items():
        writer.save(writer.namespace, content, files=[file])
    named = ["Mind shop/carts.py", "Mind `load_cart`", "Mind index.ts", "Mind save()"]
    writer.send("notes", [{"content": content} for content in named])
    writer.send(
        "documents", [{"ref": "a.md", "text": record("A", "Be brief."), "files": ["db/001.sql"]}]
    )

    assert about(writer, "carts.py") == {"File", "Folder", "Symbol", *named[:2]}
    assert about(writer, "src/shop/index.ts") == about(writer, "src/shop/new.py") == {"Folder"}
    assert about(writer, "src/admin/index.ts") == set()
    assert about(writer, "db/001.sql") == {"Glob", "Be brief."}


def test_anchors_follow_files_folders_and_symbols_that_move(writer):
    carts, tax = words("carts"), words("tax")
    import_code(
        writer,
        mapped("shop/carts.py", carts),
        mapped("billing/tax.py", tax),
        mapped("shop/old.py", exports=["round_price"]),
    )
    anchors = ["shop/carts.py", "billing/", "shop/old.py#round_price"]
    memories = [writer.remember(f"On {n}", files=[file]) for n, file in enumerate(anchors)]
    memories.append(writer.remember("Only I mind carts.py", scope="personal"))

    import_code(
        writer,
        mapped("shop/baskets.py", carts + words("more", 30)),
        mapped("money/tax.py", tax),
        mapped("shop/old.py"),
        mapped("money/prices.py", exports=["round_price"]),
    )

    moved = [writer.memory(each.id) for each in memories]
    assert [each.files[0] for each in moved] == [
        "shop/baskets.py",
        "money/",
        "money/prices.py#round_price",
        "shop/baskets.py",
    ]
    assert not any(each.stale for each in moved)
    assert about(writer, "shop/baskets.py") == {"On 0", "Only I mind carts.py"}


def test_a_memory_goes_stale_with_its_code_until_someone_confirms_it(writer):
    before = [mapped("gone.py"), mapped("redone.py"), mapped("grown.py", words("a"), ["pay_out"])]
    note = {name: f"Refunds are checked in {name}" for name in ("gone.py", "redone.py", "grown.py")}
    note |= {"pay_out": "Refunds are checked by `pay_out`", "never": "Refunds are in elsewhere.py"}
    saved = {name: writer.remember(content) for name, content in note.items()}
    import_code(writer, *before)

    after = [
        mapped("redone.py", words("b")),
        mapped("grown.py", words("a") + b" " + words("c", 900)),
    ]
    import_code(writer, *after)

    assert {name: writer.memory(each.id).stale for name, each in saved.items()} == {
        "gone.py": "gone.py is gone",
        "redone.py": "redone.py has changed a great deal",
        "pay_out": "pay_out in grown.py is gone",
        "grown.py": None,
        "never": None,
    }
    assert writer.ask("where are refunds checked?")[0].id == saved["grown.py"].id
    assert "possibly stale: redone.py" in writer.why(writer.namespace, "redone.py").text

    assert writer.confirm(saved["redone.py"].id).stale is None
    import_code(writer, *after, before[0])
    assert [each.id for each in writer.listed(stale=True)] == [saved["pay_out"].id]


@pytest.fixture(scope="module")
def shop(server):
    member = Team(server).member("writer")
    exports = [f"handle_step_{number}" for number in range(60)]
    import_code(
        member,
        mapped(
            "shop/carts.py",
            None,
            exports,
            summary="Stores carts.",
            lines=1200,
            tokens=12_000,
            imports=["shop/session.py"],
        ),
        mapped("shop/session.py", summary="Signs users in and keeps their cookies."),
        mapped("shop/checkout.py", None, ["handle_order"], imports=["shop/carts.py"]),
        mapped("tests/test_carts.py", imports=["shop/carts.py"], is_test=True),
    )
    on_carts = {"files": ["shop/carts.py"]}
    trace = {"content": 'Search for "expiry": found in shop/carts.py:88', "captured": "trace"}
    notes = [
        {"content": "We decided to keep carts in Postgres"},
        {"content": "Dead end: locking rows deadlocks", "captured": "dead_end"},
        {"content": "My Wombat worry", "scope": "personal"},
        trace,
        trace,
    ]
    member.send("notes", [note | on_carts for note in notes])
    commits = [
        {
            "ref": sha,
            "message": f"Limit carts because {sha} timed out",
            "files": ["shop/carts.py", "shop/checkout.py"],
        }
        for sha in ("abc1234", "def5678")
    ]
    member.send("commits", commits)
    return member


def test_a_briefing_tells_all_that_fits(shop):
    whole = shop.why(shop.namespace, "shop/carts.py", budget=5_000, shared_only=True).text
    for part in (
        "Decision: “We decided to keep carts",
        "locking rows deadlocks",
        "“Stores carts.” (shop/carts.py, 1200 lines, oversized)",
        "handle_step_59:600",
        "Used by: shop/checkout.py",
        "Tested by: tests/test_carts.py",
        "Usually changes with: shop/checkout.py",
        "Often looked up: “Search for",
        "Imports: shop/session.py",
        "History: “Limit carts",
    ):
        assert part in whole
    assert "Wombat" not in whole


def test_a_briefing_is_two_percent_of_a_long_file_and_fits_any_budget(shop):
    briefing = shop.why(shop.namespace, "shop/carts.py")
    assert 200 <= briefing.tokens <= 240 and "Postgres" in briefing.text and briefing.left_out
    for budget in (0, 30, 70, 150):
        assert count_tokens(shop.why(shop.namespace, "shop/carts.py", budget=budget).text) <= budget


def test_a_search_is_told_known_places(shop):
    def told(pattern):
        return shop.context(shop.namespace, search=pattern, budget=200).text

    assert "handle_order is defined in shop/checkout.py:10" in told(r"def\s+handle_order\(")
    assert "shop/carts.py:88" in told("expiry") and told("expiry_date") == ""


def test_files_are_found_and_stay_out_of_recall(shop, graph):
    def paths(*query, **exact):
        return [each.path for each in shop.find(shop.namespace, *query, **exact).files]

    assert paths("login cookies")[0] == "shop/session.py"
    assert paths("carts")[0] == "shop/carts.py" and paths("carts tests")[0] == "tests/test_carts.py"
    assert paths(exports="handle*", under="shop", depends_on="session") == ["shop/carts.py"]
    assert paths("login cookies", under="tests") == ["tests/test_carts.py"]
    assert "code" not in {each.kind for each in (*shop.ask("login cookies"), *shop.listed())}
    with pytest.raises(Invalid, match="Say what to find"):
        paths()
    importers = graph.column(
        """MATCH (n:Namespace {name: $name})
        MATCH (a:File)-[:IMPORTS]->(:File {name: 'shop/carts.py', group_id: n.id}) RETURN a.name""",
        name=shop.namespace,
    )
    assert sorted(importers) == ["shop/checkout.py", "tests/test_carts.py"]


@given(st.integers(3, 600), st.integers(0, 600))
def test_a_sketch_knows_growth_from_loss(kept, added):
    old = sketch(words("old", kept), FILE_SKETCH)
    grown = words("old", kept).replace(b" ", b"\r\n\t") + b" " + words("new", added)
    assert share_kept(old, sketch(grown, FILE_SKETCH), FILE_SKETCH) == 1
    assert share_kept(old, sketch(words("new", kept), FILE_SKETCH), FILE_SKETCH) < 0.1
