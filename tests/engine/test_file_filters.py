"""The filter `files` reads a glob as anchors do."""

ANCHORS = {
    "tests": "**/tests/**",
    "typescript": "src/**/*.{ts,tsx}",
    "migrations": "v?.sql",
    "folder": "src/",
    "file": "src/ui/cart.tsx#Cart",
}
MEETING = {
    "README.md": set(),
    "shop/tests/test_cart.py": {"tests"},
    "src/ui/cart.tsx": {"typescript", "folder", "file"},
    "src/ui/cart.css": {"folder"},
    "db/v2.sql": {"migrations"},
    "db/v10.sql": set(),
    "**/ui/*.tsx": {"file"},
}


def test_lists_and_recall_agree_with_the_globs_page_by_page(writer):
    notes = [
        {"ref": ref, "content": f"Take care with the {ref}.", "files": [anchor]}
        for ref, anchor in ANCHORS.items()
    ]
    writer.send("notes", notes)

    for path, refs in MEETING.items():
        pages = [writer.memories(writer.namespace, files=[path], limit=1)]
        while cursor := pages[-1].next:
            pages.append(writer.memories(writer.namespace, files=[path], limit=1, cursor=cursor))
        assert sorted(each.ref for page in pages for each in page.items) == sorted(refs)
        assert len(pages) == max(len(refs), 1)
        recalled = writer.recall(writer.namespace, "take care", files=[path]).results
        assert {each.ref for each in recalled} == refs
