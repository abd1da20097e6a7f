import httpx
import msgspec
import pytest

from teamlore import Client, Conflict, Forbidden, NotFound, Unauthorized
from teamlore.cli.project import ensure_namespace
from teamlore_core.models.accounts import IssuedToken, NewToken
from teamlore_engine.accounts import users
from teamlore_engine.accounts.authentication import authenticate, make_sign_in_link
from tests.harness import Member, Team, eventually, stored_anywhere


def test_disabling_a_user_ends_their_tokens_and_keeps_their_memories(team, writer):
    writer.remember("Ledger runs on Postgres")
    team.admin.edit_user(writer.name, disabled=True)
    with pytest.raises(Unauthorized):
        writer.health()
    assert team.member("reader").texts("Ledger") == ["Ledger runs on Postgres"]
    with pytest.raises(Conflict, match="disabled"):
        team.admin.issue_token(writer.name)
    team.admin.edit_user(writer.name, disabled=False)
    with pytest.raises(Unauthorized):
        writer.health()


def test_a_token_ends_when_revoked_or_expired_and_is_stored_only_as_a_hash(writer, graph):
    lasting, brief = writer.issue_token(writer.name), writer.issue_token(writer.name, days=1e-9)
    assert Client(writer.url, lasting.token).health().user.name == writer.name
    assert stored_anywhere(graph, lasting.token) == []
    writer.revoke_token(lasting.id)
    for token in (lasting, brief):
        with pytest.raises(Unauthorized):
            Client(writer.url, token.token).health()


def holder(member, token):
    return Member(member.url, token.token, token.user, member.namespace)


def works(token):
    bearer = {"Authorization": f"Bearer {token.token}"}
    return httpx.get(f"{token.url}/v1/health", headers=bearer, verify=False).is_success


def test_revoking_a_token_ends_all_that_descend_from_it_and_no_other(team, writer, graph, shell):
    stolen, sibling = writer.issue_token(writer.name), writer.issue_token(writer.name)
    child = holder(writer, stolen).issue_token(writer.name)
    grandchild = holder(writer, child).issue_token(writer.name, label="kept by a thief")
    code = holder(writer, grandchild).sign_in_link().url.rpartition("/")[2]
    graph.run("MATCH (t:Token {id: $id}) SET t.expires_at = 1", id=child.id)
    assert grandchild.issued_by == child.id and works(grandchild)

    shell.act_as(writer)
    assert "kept by a thief" in shell.run("token", "revoke", stolen.id).stdout
    assert list(map(works, (stolen, grandchild, sibling))) == [False, False, True]
    assert writer.http.post("/v1/sign-in", json={"code": code}).status_code == 401
    logged = [each.subject for each in team.admin.audit(limit=1000).items]
    assert f"{grandchild.id} of {writer.name}, with {stolen.id}" in logged


@pytest.mark.alone
def test_descent_crosses_users_and_outlasts_one_who_is_disabled(team, writer):
    first, second = team.member(admin=True), team.member(admin=True)
    stolen = first.issue_token(first.name)
    middle = holder(first, stolen).issue_token(second.name)
    last = holder(second, middle).issue_token(writer.name)
    team.admin.edit_user(second.name, disabled=True)
    team.admin.edit_user(first.name, admin=False)
    with pytest.raises(Forbidden, match="tokens for other users"):
        first.revoke_token(stolen.id)
    assert works(last)
    team.admin.revoke_token(stolen.id)
    assert not works(last) and writer.health()


def test_rotating_ends_a_secret_and_its_sign_ins_but_not_the_line_of_descent(writer, shell):
    old = writer.issue_token(writer.name, label="laptop", days=1)
    laptop = holder(writer, old)
    child, link = laptop.issue_token(writer.name), laptop.sign_in_link()
    shell.act_as(laptop)
    new = msgspec.convert(shell.json("token", "rotate"), IssuedToken)
    assert (new.id, new.label) == (old.id, "laptop") and new.expires_at > old.expires_at
    assert list(map(works, (old, new, child))) == [False, True, True]
    code = link.url.rpartition("/")[2]
    assert writer.http.post("/v1/sign-in", json={"code": code}).status_code == 401
    writer.revoke_token(old.id)
    assert not works(new) and not works(child)


@pytest.mark.parametrize("is_rotated", [True, False])
def test_a_request_admitted_just_before_its_token_ended_leaves_no_way_in(
    backend, writer, is_rotated
):
    caller = authenticate(backend, writer.token)
    if is_rotated:
        writer.issue_token(writer.name, rotate=True)
    else:
        writer.revoke_token(caller.token_id)
    with pytest.raises(Unauthorized):
        users.issue_token(backend, caller, NewToken(user=writer.name), "")
    code = make_sign_in_link(backend, caller, "").url.rpartition("/")[2]
    assert writer.http.post("/v1/sign-in", json={"code": code}).status_code == 401


def test_a_bot_reads_global_only_with_a_grant(team, writer):
    bot = team.member("reader", bot=True)
    writer.remember("Ledger runs on Postgres")
    assert [each.name for each in bot.namespaces().items] == [team.namespace]
    with pytest.raises(NotFound):
        bot.recall("global", "Ledger")
    assert bot.texts("Ledger") == ["Ledger runs on Postgres"]
    assert bot.changes(team.namespace).mark
    team.admin.grant("global", bot.name, "reader")
    for reader in (bot, writer):
        assert {each.name: each.role for each in reader.namespaces().items}["global"] == "reader"


def test_a_lost_role_takes_effect_on_the_next_request(team, writer):
    writer.remember("Ledger runs on Postgres")
    assert writer.texts("Ledger")
    team.admin.revoke(team.namespace, writer.name)
    with pytest.raises(NotFound):
        writer.texts("Ledger")


@pytest.mark.alone
def test_a_default_role_reaches_people_but_not_bots(team):
    person, bot = team.member(), team.member(bot=True)
    team.admin.edit_namespace(team.namespace, default_role="writer")
    assert person.remember("Ledger runs on Postgres").author == person.name
    with pytest.raises(NotFound):
        bot.listed()
    with pytest.raises(Forbidden):
        bot.issue_token(bot.name)
    with pytest.raises(Forbidden):
        bot.issue_token(bot.name, rotate=True)
    team.admin.edit_namespace(team.namespace, default_role="none")
    with pytest.raises(NotFound):
        person.listed()


def test_a_namespace_administrator_manages_members_but_not_the_server(team):
    lead, newcomer = team.member("admin"), team.member()
    lead.grant(team.namespace, newcomer.name, "reader")
    assert newcomer.listed() == []
    with pytest.raises(Forbidden):
        lead.issue_token(newcomer.name)


def test_a_renamed_namespace_answers_to_both_names(team, writer):
    saved = writer.remember("Ledger runs on Postgres")
    renamed = team.admin.edit_namespace(team.namespace, name=f"{team.namespace}-2")
    assert renamed.former_names == [team.namespace]
    for name in (team.namespace.upper(), renamed.name):
        assert [(m.id, m.namespace) for m in writer.memories(name).items] == [
            (saved.id, renamed.name)
        ]
    with pytest.raises(Conflict):
        team.admin.create_namespace(team.namespace)


def test_deleting_a_namespace_leaves_nothing_of_it(team, writer, graph):
    writer.remember("The Okapi service runs on Postgres", title="Okapi")
    writer.remember("Okapi bores me", scope="personal")
    writer.send_documents({"okapi.md": "# Okapi\n\nSee ADR-7."})
    writer.send("notes", [{"content": "Okapi", "valid_from": "never"}])
    writer.forget(writer.remember("Okapi is for sale").id)
    team.admin.delete_namespace(team.namespace)
    assert eventually(lambda: not stored_anywhere(graph, team.space))
    assert stored_anywhere(graph, "Okapi") == []


def test_an_unknown_namespace_names_the_fix_and_is_not_created(server):
    with pytest.raises(NotFound, match="teamlore namespace create"):
        server.admin.save("no-such-project", "Ledger runs on Postgres")
    with pytest.raises(Conflict):
        server.admin.delete_namespace("global")


@pytest.mark.alone
def test_the_last_administrator_cannot_be_removed(server):
    for other in server.admin.users(limit=1000).items:
        if other.admin and other.name != "admin":
            server.admin.edit_user(other.name, admin=False)
    with pytest.raises(Conflict, match="last administrator"):
        server.admin.edit_user("admin", disabled=True)
    assert server.admin.health().user.admin


def test_minting_a_token_for_someone_is_audited(team, writer):
    token = team.admin.issue_token(writer.name)
    log = team.admin.http.get("/v1/audit", params={"limit": 1000}).json()["items"]
    (entry,) = (each for each in log if token.id in each["subject"])
    assert (entry["actor"], entry["action"]) == ("admin", "token.issue")
    assert entry["subject"] == f"{token.id} for {writer.name}"


def test_a_relation_across_namespaces_shows_only_to_those_who_read_both(server, team, writer):
    board = Team(server)
    board.admin.grant(board.namespace, writer.name, "writer")
    known = writer.remember("Ledger runs on Postgres")
    secret = writer.save(board.namespace, "Ledger is being sold")
    writer.link(known.id, "DEPENDS_ON", secret.id)
    assert [each.target.id for each in writer.ask("Ledger")[0].relations] == [secret.id]

    reader = team.member("reader")
    seen = [
        reader.recall("*", "Ledger sold"),
        reader.memory(known.id),
        reader.relations(team.namespace),
    ]
    assert secret.id not in repr(seen) and "sold" not in repr(seen)
    with pytest.raises(NotFound):
        reader.memory(secret.id)


def test_another_address_of_a_repository_opens_its_namespace_but_cannot_delete_it(team):
    over_https, member = team.namespace.replace("/", "/scm/", 1), team.member()
    with pytest.raises(NotFound):
        member.memories(over_https)
    team.admin.grant(over_https, member.name, "writer")
    assert member.save(over_https, "Carts live in Postgres").namespace == team.namespace
    ensure_namespace(team.admin, over_https)
    with pytest.raises(NotFound):
        team.admin.delete_namespace(over_https)
