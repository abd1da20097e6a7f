import pytest

from tests.harness import Team


def log_of(member, **query):
    reply = member.http.get("/v1/audit", params={"namespace": member.namespace, **query})
    return reply.raise_for_status().json()


def changes(member):
    """Return what was done to memories and jobs, oldest first."""
    entries = reversed(log_of(member)["items"])
    done = [(each["actor"], each["action"], each["subject"]) for each in entries]
    return [each for each in done if not each[1].startswith(("member.", "namespace."))]


@pytest.fixture
def owner(team):
    return team.member("admin")


def test_each_change_is_on_record_by_its_id_and_without_its_words(owner, writer):
    here = writer.namespace
    base = writer.save(here, "Wombat runs on Postgres", title="Wombat", ref="wombat.md").id
    step = writer.save(here, "Wombat needs a replica", lifetime="task", task="wombat").id
    writer.save(here, "Wombat needs a replica.", lifetime="task", task="wombat")
    writer.edit(base, tags=["wombat"])
    link = writer.link(step, "DEPENDS_ON", base).id
    writer.unlink(link)
    for path, body in {
        f"memories/{step}/promote": {},
        f"memories/{base}/confirm": None,
        "check/dismiss": {"memory": base, "kind": "stale", "file": "wombat.py"},
    }.items():
        writer.http.post(f"/v1/{path}", json=body).raise_for_status()
    job = writer.ingest(here, "notes", [{"content": "Wombat is slow"}], source="wombat").job_id
    owner.forget(base)

    assert changes(owner) == [
        (writer.name, "memory.save", base),
        (writer.name, "memory.save", step),
        (writer.name, "memory.repeat", step),
        (writer.name, "memory.edit", base),
        (writer.name, "relation.add", link),
        (writer.name, "relation.remove", link),
        (writer.name, "memory.promote", step),
        (writer.name, "memory.confirm", base),
        (writer.name, "finding.dismiss", f"{base} stale"),
        (writer.name, "job.submit", f"{job} notes"),
        (owner.name, "memory.forget", base),
    ]
    first = log_of(owner, limit=5)
    assert first["items"] + log_of(owner, cursor=first["next"])["items"] == log_of(owner)["items"]
    assert "wombat" not in str(log_of(owner)).lower()


def test_a_change_that_is_rolled_back_leaves_no_entry(owner):
    old = owner.save(owner.namespace, "Payouts run on Mondays").id
    owner.save(owner.namespace, "Pay on Fridays", relations=[{"type": "SUPERSEDES", "target": old}])
    before = changes(owner)
    assert [action for _, action, _ in before].count("relation.add") == 1
    assert owner.http.patch(f"/v1/memories/{old}", json={"status": "current"}).status_code == 409
    assert changes(owner) == before


def test_a_private_life_shows_only_as_coming_and_going(owner, writer):
    here = writer.namespace
    shared = writer.save(here, "Builds use Node 22").id
    mine = writer.save(here, "I find the build slow", lifetime="session", session="one").id
    writer.link(shared, "RELATED_TO", mine)
    writer.edit(mine, content="The build is slow")
    writer.send("notes", [{"content": "I like tabs", "scope": "personal"}])
    writer.http.post(f"/v1/memories/{mine}/promote", json={}).raise_for_status()
    writer.edit(shared, scope="personal")
    writer.forget(shared)
    assert [entry[1:] for entry in changes(owner)] == [
        ("memory.save", shared),
        ("memory.save", mine),
        ("memory.forget", shared),
    ]


def test_a_personal_note_that_is_refused_keeps_its_job_private(owner, writer):
    diary = {"ref": "diary/wombat", "content": " ", "scope": "personal"}
    job = writer.send("notes", [{"content": "Builds use Node 22"}, diary])
    assert job.errors[0].ref == diary["ref"]
    assert owner.jobs(owner.namespace).items == []


def test_only_a_namespaces_administrators_read_its_log_which_ends_with_it(server, graph):
    team = Team(server)
    owner, writer = team.member("admin"), team.member("writer")
    saved = writer.save(team.namespace, "Builds use Node 22")
    owner.revoke(team.namespace, team.admin.name)
    assert [
        asker.http.get("/v1/audit", params={"namespace": team.namespace}).status_code
        for asker in (owner, writer, team.admin)
    ] == [200, 403, 404]
    assert log_of(owner)["items"][0]["subject"] == f"admin in {team.namespace}: none"
    assert owner.http.get("/v1/audit").status_code == 403

    untouched = Team(server)
    for each in (team, untouched):
        server.admin.delete_namespace(each.namespace)
        assert graph.value("MATCH (a:Audit {space: $id}) RETURN count(a)", id=each.space) == 0
    accounts = server.admin.http.get("/v1/audit").text
    assert f"{writer.name} in {team.namespace}" in accounts and saved.id not in accounts


def test_the_command_lists_a_namespaces_changes(team, shell):
    admin = team.member("admin")
    saved = admin.remember("Ledger runs on Postgres")
    shell.act_as(admin)
    listed = shell.run("audit").stdout
    assert saved.id in listed
    assert "Ledger" not in listed
