"""Topics: which are listed, how their facts stand, and who may know of them."""

import pytest

from tests.api.test_anchors import import_code, mapped
from tests.harness import EXAMPLES, Team


def listed(member, **more):
    reply = member.http.get("/v1/topics", params={"namespace": member.namespace, **more})
    return [each["name"] for each in reply.raise_for_status().json()["items"]]


def ask(member, name):
    return member.http.get("/v1/topic", params={"namespace": member.namespace, "topic": name})


def facts(member, name, part="facts"):
    found = ask(member, name).raise_for_status().json()[part]
    return [(each["subject"], each["target"], each["source"]["standing"]) for each in found]


@pytest.fixture(scope="module")
def team(server):
    return Team(server)


@pytest.fixture(scope="module")
def shop(team):
    member = team.member("writer")
    files = sorted((EXAMPLES / "decisions").glob("*.md"))
    member.send_documents({file.name: file.read_text() for file in files})
    member.remember("Checkout calls the cart service.")
    member.remember("Prices were checked by Marguerite.")
    member.send("commits", [{"ref": "0000001a", "message": "Checkout uses Memcached"}])
    import_code(member, mapped("a.go", packages=["github.com/redis/go-redis"]), mapped("b.go"))
    return member


def test_what_decisions_are_about_comes_first_and_stray_names_are_left_out(shop):
    names = listed(shop)

    assert set(names[:3]) == {"cart service", "PostgreSQL", "Redis"}
    assert not {"Marguerite", "Memcached", "shop/carts/store.py"} & set(names)
    assert listed(shop, search="marg") == ["Marguerite"]
    assert listed(shop, search="psql") == ["PostgreSQL"]


def test_a_topic_has_its_facts_over_time_and_only_those_that_hold_make_dependants(shop):
    redis = ask(shop, "redis").json()

    assert facts(shop, "cart-service") == [
        ("Checkout", "cart service", "current"),
        ("cart service", "PostgreSQL", "current"),
        ("cart service", "Redis", "superseded"),
    ]
    assert facts(shop, "Postgres", "needed_by") == [
        ("cart service", "PostgreSQL", "current"),
        ("Checkout", "cart service", "current"),
    ]
    assert (redis["needed_by"], redis["importers"]) == ([], ["a.go"])
    assert redis["mentions"][-1]["successor"]["title"] == "4. Move carts to Postgres"
    assert [(each["memory"]["ref"][:4], each["on"]["status"]) for each in redis["resting"]] == [
        ("0003", "superseded")
    ]


def test_a_fact_stands_or_falls_with_its_memory(shop):
    note = shop.remember("Search uses Solr.")
    later = shop.remember("Suggestions come from Algolia.")
    shop.link(later.id, "SUPERSEDES", note.id, partial=True)
    assert facts(shop, "Solr") == [("Search", "Solr", "doubtful")]

    shop.edit(note.id, status="rejected")
    assert not [each for each in facts(shop, "Solr") if each[2] != "rejected"]

    shop.forget(note.id)
    assert ask(shop, "Solr").status_code == 404


def test_nobody_learns_of_a_topic_from_a_memory_that_they_may_not_read(team, shop):
    other = team.member("writer")
    before = listed(shop), ask(shop, "Redis").json()
    evidence = [{"kind": "comment", "ref": "a.go:1", "text": "Antechinuss need it."}]
    other.remember("Pademelon uses Redis.", scope="personal")
    other.remember("Mulgara uses Redis.", lifetime="session", session="one")
    other.send("notes", [{"content": "Antechinus uses Redis.", "evidence": evidence}])
    withdrawn = other.remember("Cuscus uses Redis.")
    other.edit(withdrawn.id, scope="personal")

    assert (listed(shop), ask(shop, "Redis").json()) == before
    for name in ("Pademelon", "Mulgara", "Antechinus", "Cuscus"):
        assert (listed(shop, search=name), ask(shop, name).status_code) == ([], 404)
    assert ("Pademelon", "Redis", "current") in facts(other, "Redis")
    assert listed(other).count("Redis") == 1 and not {"Mulgara", "Antechinus"} & set(listed(other))
    assert ask(team.member(), "Redis").status_code == 404
