import pytest

from teamlore_core.forges import folder_on_forge

KNOWN = ["gitlab.com/acme", "gitlab.com/acme/web/shop"]


@pytest.mark.parametrize(
    ("source", "url"),
    [
        ("github.com/acme/shop", "github.com/acme/shop/blob/c0ffee/a%20%231.md#L4"),
        ("github.com/acme/shop/adr", "github.com/acme/shop/blob/c0ffee/adr/a%20%231.md#L4"),
        ("gitlab.com/acme/web/shop/d", "gitlab.com/acme/web/shop/-/blob/c0ffee/d/a%20%231.md#L4"),
        ("bitbucket.org/acme/shop", "bitbucket.org/acme/shop/src/c0ffee/a%20%231.md#lines-4"),
        ("codeberg.org/acme/shop", "codeberg.org/acme/shop/src/commit/c0ffee/a%20%231.md#L4"),
        (
            "dev.azure.com/acme/my%20web/shop",
            "dev.azure.com/acme/my%20web/_git/shop?path=/a%20%231.md&version=GCc0ffee&line=4",
        ),
    ],
)
def test_a_file_is_found_on_its_forge(source, url):
    assert folder_on_forge(source, KNOWN).file_url("a #1.md", "c0ffee", "4") == f"https://{url}"


@pytest.mark.parametrize(
    "source",
    [
        "",
        "27c882a2/adr",
        "local/27c882a2f00d/docs",
        "git.example.com/acme/shop",
        "github.com/acme",
        "github.com-work/acme/shop",
        "github.com@example.com/acme/shop",
        "gitlab.com/acme/till/docs",
    ],
)
def test_no_address_is_guessed(source):
    assert folder_on_forge(source, KNOWN) is None
