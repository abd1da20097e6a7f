import pytest

from tests.harness import stored_anywhere

FILES = {
    "shop/cart.py": '"""Adds up a basket."""\nimport tax\n\ndef total():\n    return "marmotpie"\n',
    "shop/mail.py": 'def send_receipt():\n    """Email the customer after a purchase."""\n',
    "web/login.ts": "export function checkPassword() {}\n",
}


@pytest.fixture
def repository(shell, writer):
    shell.act_as(writer)
    shell.git("init", "--quiet", "--initial-branch=main")
    shell.commit("Start", FILES)
    return shell


def imported(shell, *arguments):
    jobs = shell.json("import", "code", *arguments)["jobs"]
    counts = {k: sum(j["progress"][k] for j in jobs) for k in ("created", "updated", "removed")}
    return {outcome: count for outcome, count in counts.items() if count} if jobs else None


def refs(member):
    return {each.ref for each in member.code_files(member.namespace).items}


def test_the_map_follows_the_code_and_never_holds_it(repository, writer, graph):
    assert imported(repository) == {"created": 3}
    assert writer.find(writer.namespace, "mail sent to buyers").files[0].path == "shop/mail.py"
    assert not stored_anywhere(graph, "marmotpie")
    assert imported(repository) is None

    # The cart's text is the same, but its import now means a file.
    repository.commit("Add tax", {"shop/tax.py": "RATE = 2\n", "web/login.ts": None})
    assert imported(repository) == {"created": 1, "updated": 1, "removed": 1}
    dependants = writer.find(writer.namespace, depends_on="shop/tax.py").files
    assert [each.path for each in dependants] == ["shop/cart.py"]


def test_a_subfolder_leaves_the_rest_and_a_side_branch_leaves_all(repository, writer):
    imported(repository)
    repository.commit("Tidy", {"shop/mail.py": None, "web/login.ts": None, "web/menu.ts": ""})
    assert imported(repository, "web") == {"created": 1, "removed": 1}
    assert refs(writer) == {"shop/cart.py", "shop/mail.py", "web/menu.ts"}

    repository.git("switch", "--quiet", "--create", "experiment")
    assert "side branch" in repository.run("import", "code").stderr
    assert "shop/mail.py" in refs(writer)
    assert imported(repository, "--force") == {"removed": 1}


def test_clones_with_other_addresses_import_into_the_same_sources(repository, writer):
    del repository.environment["TEAMLORE_NAMESPACE"]
    repository.commit(
        "Keep carts in Postgres, because Redis lost them", {"adr/1-carts.md": "# Carts"}
    )
    repository.git("remote", "add", "origin", f"ssh://git@{writer.namespace}.git")
    imports = (["code"], ["git"], ["docs", "adr"], ["docs", "adr/1-carts.md"])

    def state():
        for each in imports:
            repository.run("import", *each)
        return {(s.kind, s.name) for s in writer.sources(writer.namespace).items}, len(
            writer.listed()
        )

    over_ssh = state()
    over_https = "https://" + writer.namespace.replace("/", "/scm/", 1)
    repository.git("remote", "set-url", "origin", over_https)

    assert state() == over_ssh and len(over_ssh[0]) == 3
    assert "scm" not in repository.run("browse").stdout


def test_what_was_stored_under_an_ssh_alias_is_found_under_the_real_host(repository, team):
    name, ssh = f"acme/{team.space}", repository.home / "ssh"
    repository.act_as(team.admin)
    del repository.environment["TEAMLORE_NAMESPACE"]
    repository.git("remote", "add", "origin", f"work:{name}")
    repository.environment["PATH"] = f"{repository.home}:{repository.environment['PATH']}"
    ssh.touch(0o755)
    for host, changed in (("work", {"created": 3}), ("git.example", None)):
        ssh.write_text(f"#!/bin/sh\necho hostname {host}\n")
        assert imported(repository) == changed

    repository.git("remote", "set-url", "origin", f"https://git.example/{name}")
    assert imported(repository) is None
    (source,) = team.admin.sources(f"git.example/{name}").items
    assert source.name == f"work/{name}"
