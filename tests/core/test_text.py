import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid
from teamlore_core.names import checked_name, namespace_of_remote
from teamlore_core.paths import glob_matches, normal_path
from teamlore_core.privacy import without_private
from teamlore_core.sentences import clip, split_sentences
from teamlore_core.times import DAY, parse_time
from teamlore_core.tokens import count_tokens

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    text = "# Café\n\nIt’s decided.\n"
    assert decode_text(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ("# Menus\n\nCafé\n".encode("cp1252"), "not valid UTF-8 at line 3"),
        ("Отчёты".encode("cp1251"), "not valid UTF-8 at line 1"),
        ("# 決定\n".encode("shift_jis"), "not valid UTF-8 at line 1"),
        ("Zürich\n".encode("utf-8-sig") + b"caf\xe9", "not valid UTF-8 at line 2"),
        ("One\nTwo".encode("utf-16")[:-1], "not valid UTF-16-LE at line 2"),
        (b"PK\x03\x04\0\0", "binary"),
    ],
)
def test_any_other_encoding_is_refused_by_name(data, fault):
    with pytest.raises(Invalid, match=f"^menus.md .*{fault}.* Save it with the encoding UTF-8"):
        decode_text(data, "menus.md")


@given(st.binary(max_size=30), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_any_bytes_are_read_or_refused(data, encoding):
    try:
        assert "\0" not in decode_text("".encode(encoding) + data)
    except Invalid as refusal:
        assert "encoding" in str(refusal)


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


def test_paths_use_slashes_and_keep_the_mark_of_a_folder():
    assert normal_path(".\\src\\carts\\") == "src/carts/"
    assert normal_path("./src//carts.py") == "src/carts.py"


def test_a_bare_date_can_stand_for_its_whole_day():
    start = parse_time("2026-03-01", "since")
    assert start == parse_time("2026-03-01T01:00+01:00", "since")
    assert parse_time("2026-03-01", "until", end_of_day=True) == start + DAY - 1
    with pytest.raises(Invalid, match="`since` must be an ISO 8601"):
        parse_time("last week", "since")


def test_sentences_do_not_end_at_abbreviations_or_versions():
    assert split_sentences("Use a queue, e.g. Kafka 3.1. It scales.\n\nNext") == [
        "Use a queue, e.g. Kafka 3.1.",
        "It scales.",
        "Next",
    ]


def test_the_token_count_is_as_documented():
    assert count_tokens("Deployments take 1200 ms, 部署") == 2 + 1 + 2 + 1 + 1 + 2


@given(st.text(), st.text())
def test_tokens_add_up_across_a_space(first, second):
    assert count_tokens(f"{first} {second}") == count_tokens(first) + count_tokens(second)


@given(st.text(), st.integers(2, 50))
def test_clipped_text_fits(text, chars):
    assert len(clip(text, chars)) <= chars


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a <PRIVATE>b\n<private>c</private>d</Private>e", "a e"),
        ("a <private>never closed", "a "),
        ("a private matter", "a private matter"),
    ],
)
def test_private_text_is_removed(text, kept):
    assert without_private(text) == kept


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("*.py", True),
        ("api/*.py", False),
        ("api/**/*.{py,pyi}", True),
        ("./api/", True),
        ("**/[id]/*", True),
        ("web/**", False),
        ("**/" * 200 + "none", False),
    ],
)
def test_globs(pattern, matches):
    assert glob_matches(pattern, "api/[id]/orders.py") is matches
