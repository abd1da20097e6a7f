import os

import pytest

from teamlore import Invalid
from teamlore.cli.commands.imports import namespace_of_repository
from teamlore.local.project import find_namespace, pin_namespace


def repository(shell, name, **remotes):
    folder = shell.folder / name
    folder.mkdir(parents=True)
    shell.git("init", folder=folder)
    shell.git("commit", "--allow-empty", "--message", name, folder=folder)
    for remote, url in remotes.items():
        shell.git("remote", "add", remote, url, folder=folder)
    return folder


def test_the_remote_names_a_project_and_its_folder_does_not(shell):
    acme = repository(shell, "acme/api", origin="git@git.example:acme/api.git")
    hobby = repository(shell, "hobby/api", origin="https://git.example/hobby/api")
    fork = repository(
        shell, "mine", origin="git@git.example:me/api", upstream="https://git.example/acme/api"
    )
    shell.git("worktree", "add", str(shell.folder / "elsewhere"), folder=acme)
    (acme / "src").mkdir()
    same = [acme, acme / "src", fork, shell.folder / "elsewhere"]
    assert {find_namespace(folder) for folder in same} == {"git.example/acme/api"}
    assert find_namespace(hobby) == "git.example/hobby/api"
    assert find_namespace(shell.folder) is None


@pytest.mark.parametrize(
    ("remote", "host", "name"),
    [
        ("github-work:acme/shop", "github.com", "github.com/acme/shop"),
        ("git@git:acme/shop.git", "ssh.github.com", "github.com/acme/shop"),
        ("ssh://git@github.com-work:22/acme/shop", "github.com", "github.com/acme/shop"),
        ("tunnel:acme/shop", "127.0.0.1", "tunnel/acme/shop"),
        ("git@git.example:acme/shop", "inner.example", "git.example/acme/shop"),
        ("https://work/acme/shop", "github.com", "work/acme/shop"),
    ],
)
def test_an_ssh_alias_stands_for_its_host(shell, monkeypatch, remote, host, name):
    ssh = shell.home / "ssh"  # The real one reads the account's settings, whatever HOME is.
    ssh.write_text(f'#!/bin/sh\n[ "$1" = -G ] && printf "user git\\nhostname {host}\\nport 22\\n"')
    ssh.chmod(0o755)
    monkeypatch.setenv("PATH", str(shell.home), prepend=os.pathsep)
    assert find_namespace(repository(shell, "shop", origin=remote)) == name


def test_another_repositorys_code_goes_to_its_own_project(shell, monkeypatch):
    monkeypatch.chdir(repository(shell, "shop", origin="https://example.com/acme/shop"))
    billing = repository(shell, "billing", origin="https://example.com/acme/billing")
    assert namespace_of_repository(billing, None) == "example.com/acme/billing"
    assert namespace_of_repository(shell.home, None) == "example.com/acme/shop"
    assert namespace_of_repository(billing, "all") == "all"


def test_clones_of_a_repository_without_a_remote_agree(shell):
    first, other = repository(shell, "a/api"), repository(shell, "b/api")
    shell.git("clone", str(first), "copy")
    assert find_namespace(first) == find_namespace(shell.folder / "copy") != find_namespace(other)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_project_file_overrides_the_remote(shell, encoding):
    folder = repository(shell, "api", origin="https://git.example/acme/api")
    (folder / ".teamlore.toml").write_bytes('Namespace = "shop"\r\n'.encode(encoding))
    assert find_namespace(folder) == "shop"
    (folder / ".teamlore.toml").write_text("namespace = shop")
    with pytest.raises(Invalid, match=r"\.teamlore\.toml"):
        find_namespace(folder)


def test_naming_a_part_of_a_repository_leaves_the_rest_as_it_was(shell):
    shell.git("init", "--quiet")
    files = {
        ".teamlore.toml": "namespace = 'all'\n",
        "docs/.teamlore.toml": "# Ours.\nNamespace = 'a'",
    }
    shell.commit("Start", files)
    assert pin_namespace(shell.folder / "docs", "b").read_text().startswith("# Ours.")
    assert [find_namespace(shell.folder / each) for each in ("", "docs")] == ["all", "b"]
