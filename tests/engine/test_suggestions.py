"""A note that seems to replace another: named at once, shown everywhere, settled by a person."""

OLD, NEW = "Carts live in Redis.", "We moved carts from Redis to Postgres."


def ids(references):
    return [each.id for each in references]


def test_a_likely_replacement_is_named_ranked_first_and_confirmed_in_one_step(writer):
    old = writer.remember(OLD, files=["carts.py"])
    new = writer.save(writer.namespace, NEW, files=["carts.py"])
    assert ids(new.may_replace) == [old.id]

    for options in ({}, {"mode": "keyword"}):
        first, second = writer.ask("Carts live in Redis", **options)[:2]
        assert (first.id, first.disputed_by) == (new.id, [])
        assert (second.id, second.status, ids(second.disputed_by)) == (old.id, "current", [new.id])
    for asked in ({}, {"query": OLD}, {"files": ["carts.py"], "brief": True}):
        given = writer.context(writer.namespace, budget=900, **asked)
        assert [each for each in given.memory_ids if each in (old.id, new.id)] == [new.id, old.id]
        assert given.text.count("DISPUTED") == 1

    writer.link(new.id, "SUPERSEDES", old.id)
    assert writer.texts(OLD) == [NEW]


def test_a_dismissed_suggestion_stays_dismissed(writer):
    old, new = writer.remember(OLD), writer.remember(NEW)
    writer.unlink(f"{new.id}-contradicts-{old.id}")
    assert writer.remember(NEW).may_replace == []
    first = writer.ask("Carts live in Redis")[0]
    assert (first.id, first.disputed_by) == (old.id, [])


def test_a_dispute_by_a_personal_note_is_shown_only_to_its_owner(team, writer):
    old = writer.remember(OLD)
    mine = writer.remember(NEW, scope="personal")
    writer.link(mine.id, "CONTRADICTS", old.id)
    reader = team.member("reader")
    assert {each.id: ids(each.disputed_by) for each in writer.ask(OLD)}[old.id] == [mine.id]
    assert reader.ask(OLD)[0].disputed_by == []
    assert "DISPUTED" not in reader.context(team.namespace, budget=900).text


def test_a_large_import_is_examined_like_a_small_one(writer):
    others = [f"{n} {n * 7919}" for n in range(210)]
    writer.send("notes", [{"content": each} for each in (OLD, *others, NEW)])
    assert writer.edges("CONTRADICTS") == {(NEW, "CONTRADICTS", OLD)}


def test_what_has_yet_to_take_effect_is_ranked_behind_and_never_volunteered(writer):
    old = writer.remember("Receipts are printed on paper.", files=["till.py"])
    new = writer.remember("Receipts are digital.", valid_from="2099-01-01", files=["till.py"])
    writer.link(new.id, "SUPERSEDES", old.id)
    alone = writer.remember("Receipts carry a QR code.", valid_from="2099-01-01", files=["till.py"])

    assert ids(writer.ask("Receipts are digital")[:2]) == [old.id, new.id]
    for asked in ({}, {"query": "Receipts are"}, {"files": ["till.py"], "brief": True}):
        given = writer.context(writer.namespace, budget=900, **asked).memory_ids
        assert old.id in given and not {new.id, alone.id} & set(given)


def test_a_bot_is_favoured_only_on_a_cue(team):
    bot = team.member("writer", bot=True)
    bot.remember("The nightly build takes an hour")
    reason = "the query names its author"
    assert reason not in bot.ask(f"{bot.name} nightly build")[0].why
    assert reason in bot.ask(f"nightly build by {bot.name}")[0].why
