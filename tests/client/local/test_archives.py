"""Reading and writing the files of exports, without a server."""

import gzip
import json
import re

import httpx
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from teamlore.local.archives import transfer, writer
from teamlore.local.archives.reader import Archive
from teamlore_core import limits
from teamlore_core.errors import Invalid, Unavailable
from tests.archiving import FIXTURES, of_kind, parsed, written

EXPORT = FIXTURES / "export-1.jsonl"
WHOLE = EXPORT.read_bytes()
TEXT, LINES, RECORDS = WHOLE.decode(), WHOLE.splitlines(keepends=True), parsed(WHOLE)


def summary_of(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    return Archive(tmp_path / "file").verify()


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\n\n").encode(),
        TEXT.rstrip().encode(),
        gzip.compress(TEXT.encode("utf-16")),
    ],
    ids=["bom", "crlf", "utf-16", "no mark", "blank lines", "no last line end", "gzip"],
)
def test_a_file_reads_alike_however_it_was_saved(tmp_path, saved):
    assert summary_of(tmp_path, saved) == Archive(EXPORT).verify()


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ([], "line 1: This is not the start"),
        ([LINES[0].replace(b'"version":1', b'"version":99,"new":1')], "line 1: .*Upgrade Teamlore"),
        (LINES[:5], "line 5: The file is cut off"),
        ([*LINES[:5], LINES[5][:40]], "line 6: The file is cut off"),
        ([*LINES[:4], b"\xff" + LINES[4], *LINES[5:]], "line 5: It is damaged"),
        ([*LINES[:4], LINES[4].replace(b'"tags"', b'"tagz"'), *LINES[5:]], "line 5: .*`tagz`"),
        ([*LINES[:-2], LINES[-1]], f"line {len(LINES) - 1}: It should have"),
        ([*LINES, *LINES], f"line {len(LINES) + 1}: There is more"),
        ([*LINES[:5], LINES[4], *LINES[5:]], "line 6: A line before it has the memory"),
        ([*LINES[:2], *LINES[3:]], "line 3: No line before it has the namespace"),
        ([gzip.compress(WHOLE)[:-200]], r"line \d+: The file is cut off"),
        ([re.sub(rb'"owner":"\w+"', b'"owner":null', WHOLE)], "needs an `owner`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_whole_is_refused_with_its_line(tmp_path, lines, complaint):
    with pytest.raises(Invalid, match=complaint):
        summary_of(tmp_path, b"".join(lines))


@given(end=st.integers(0, len(WHOLE) - 2))
def test_no_beginning_of_a_file_passes_for_all_of_it(tmp_path, end):
    with pytest.raises(Invalid, match=r"line \d+"):
        summary_of(tmp_path, WHOLE[:end])


@given(at=st.integers(0, len(WHOLE)), junk=st.binary(min_size=1, max_size=4))
def test_damage_is_never_a_crash(tmp_path, at, junk):
    try:
        summary_of(tmp_path, WHOLE[:at] + junk + WHOLE[at + len(junk) :])
    except Invalid as error:
        assert re.search(r"line \d+", str(error))


def client_of(handler):
    client = transfer.ArchiveClient("http://teamlore.test", "tlore_unused")
    client._http = httpx.Client(base_url=client.url, transport=httpx.MockTransport(handler))
    return client


def test_an_export_that_is_cut_off_leaves_the_earlier_file_and_no_other(tmp_path):
    client = client_of(lambda _: httpx.Response(200, content=b"".join(LINES[:-1])))
    file = tmp_path / "shop.jsonl"
    file.write_text("yesterday's")
    with pytest.raises(Unavailable, match="stopped before the end"):
        writer.write_file(file, client.export("shop", vectors=False))
    with pytest.raises(Unavailable), writer.new_folder(tmp_path / "pages") as draft:
        writer.write_pages(draft, client.export("shop", vectors=False))
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "yesterday's")


def test_a_file_larger_than_a_request_is_sent_in_parts_that_fit(tmp_path):
    memory, sizes = of_kind(RECORDS, "memory")[1], []
    passages = [{"text": "", "vector": "AAAA" * 500}] * 40
    large = [memory | {"id": f"{n:016x}", "passages": passages} for n in range(250)]
    archive = Archive(written(tmp_path / "large.jsonl", RECORDS[:3] + large))

    def take(request):
        sizes.append(len(request.content))
        step = json.loads(request.content)
        taken = step.get("offset", 0) + len(step.get("records", ()))
        return httpx.Response(200, json={"records": None if step.get("check") else taken})

    client_of(take).restore(archive, archive.verify(), lambda *_: None)
    assert max(sizes) < limits.REQUEST_BYTES < sum(sizes)


@settings(max_examples=50)
@given(
    st.text(min_size=1) | st.sampled_from(["../../etc", "CON", "aux.", "C:\\x", "--", "é" * 300])
)
def test_any_title_makes_a_safe_page_that_holds_it_as_text(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("pages")
    note = next(m for m in of_kind(RECORDS, "memory") if (m["kind"], m["owner"]) == ("notes", None))
    changed = dict.fromkeys(("namespace", "title", "content", "author"), text)
    records = (RECORDS[2] | {"name": text}, note | changed)
    writer.write_pages(folder, [json.dumps(each).encode() for each in records])
    (page,) = folder.rglob("*.md")
    for name in page.relative_to(folder).with_suffix("").parts:
        assert re.fullmatch(r"\w[\w-]*", name) and len(name.encode()) < 120
        assert name not in ("con", "aux")
    front_matter = page.read_bytes().decode().split("\n---\n")[0]
    assert yaml.safe_load(front_matter)["author"] == text
