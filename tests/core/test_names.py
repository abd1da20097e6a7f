import pytest

from teamlore_core.errors import Invalid
from teamlore_core.names import checked_name, is_coding_tool, namespace_of_remote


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
