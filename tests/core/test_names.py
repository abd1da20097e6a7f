from itertools import permutations

import pytest

from teamlore_core.errors import Invalid
from teamlore_core.models.accounts import Namespace, by_name, find_named
from teamlore_core.names import checked_name, is_coding_tool
from teamlore_core.remotes import namespace_of_remote


@pytest.mark.parametrize(
    "remote",
    [
        "git@github.com:Acme/Shop.git",
        "https://github.com/acme/shop",
        "https://ci:tulip@github.com/acme/shop.git/",
        "ssh://git@ssh.github.com:443/acme/shop.git",
    ],
)
def test_all_clones_of_a_repository_agree_on_its_name(remote):
    assert namespace_of_remote(remote) == "github.com/acme/shop"


def found(name, *stored):
    known = [Namespace(id=each, name=each, former_names=[], default_role=None) for each in stored]
    namespace = find_named(name, by_name(known))
    return namespace and namespace.name


@pytest.mark.parametrize(
    "remotes",
    [
        """ssh://git@git.example:7999/pay/shop.git https://git.example/scm/PAY/shop.git
        https://git.example/bitbucket/scm/pay/shop.git""",
        """ssh://me@review.example:29418/shop https://review.example/a/shop
        https://review.example/r/a/shop""",
        """git@ssh.dev.azure.com:v3/acme/pay/shop https://acme@dev.azure.com/acme/pay/_git/shop
        https://acme.visualstudio.com/pay/_git/shop acme@vs-ssh.visualstudio.com:v3/acme/pay/shop
        https://acme.visualstudio.com/DefaultCollection/pay/_git/shop""",
        """git@ssh.dev.azure.com:v3/acme/shop/shop https://dev.azure.com/acme/_git/shop
        https://acme.visualstudio.com/_git/shop
        https://acme.visualstudio.com/DefaultCollection/_git/shop""",
    ],
)
def test_any_address_of_a_repository_finds_the_namespace_named_after_another(remotes):
    for asked, stored in permutations(map(namespace_of_remote, remotes.split()), 2):
        assert found(asked, "global", "git.example/pay/other", stored) == stored


@pytest.mark.parametrize("alias", ["work_github", "github-work", "github.com-work"])
def test_a_namespace_named_after_an_ssh_alias_is_found_last(alias):
    usual, old = "github.com/acme/shop", f"{alias}/acme/shop"
    assert found(usual, old) == found(old, old, usual) == old
    assert found(usual, old, usual) == usual


@pytest.mark.parametrize(
    ("asked", "stored"),
    [
        ("github.com/acme/shop", "gitlab.com/acme/shop"),
        ("github.com/acme/shop", "10.0.0.5/acme/shop"),
        ("git.example/shop", "acme/shop"),
        ("github.com/acme/shop", "clients/acme/shop"),
        ("github.com/acme/shop", "gitlab-work/acme/shop"),
        ("gitlab.acme.example/acme/shop", "github-acme/acme/shop"),
        ("gitlab.example/scm/tools/ci", "gitlab.example/tools/ci"),
        pytest.param("a." * 30_000, "github.com/acme/shop", id="long"),
        ("sales/acme/shop", "support/acme/shop"),
        ("team/a/shop", "team/shop"),
        ("dev.azure.com/acme/shop", "dev.azure.com/acme/pay/shop"),
    ],
)
def test_other_repositories_stay_apart(asked, stored):
    assert found(asked, stored) is None


@pytest.mark.parametrize(
    "remote", ["/srv/git/shop", "../shop", "C:\\code\\shop", "file:///srv/shop"]
)
def test_a_folder_is_no_name(remote):
    assert namespace_of_remote(remote) is None


@pytest.mark.parametrize("name", [" ", "a\x1b[2Jb", "*", "https://app:tulip@x.example"])
def test_unfit_names_are_refused(name):
    with pytest.raises(Invalid):
        checked_name(name, "namespace")


@pytest.mark.parametrize(
    "name", ["claude", "Claude Code", "codex-cli", "GitHub_Copilot", "vs-code"]
)
def test_a_coding_tool_is_known_by_any_of_its_names(name):
    assert is_coding_tool(name)


@pytest.mark.parametrize("name", ["OpenClaw", "notepad", ""])
def test_an_assistant_or_an_unknown_tool_is_no_coding_tool(name):
    assert not is_coding_tool(name)
