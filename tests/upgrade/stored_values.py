"""Computes each kind of hash and search term that is stored.

`format-1.json` is what this printed under the code of the first release. A difference means that
stored memories, tombstones or manifests would no longer be found, and needs a migration.
"""

import json
import sys
from types import SimpleNamespace

import msgspec

from teamlore.instructions import block
from teamlore.instructions.passages import split, text_key
from teamlore.local.codemap.files import content_hash, digest_of
from teamlore_core.models.jobs import IngestRequest
from teamlore_core.sketches import FILE_SKETCH, sketch
from teamlore_engine.codemap.anchors import anchor_keys
from teamlore_engine.ingest.jobs import Idempotency
from teamlore_engine.pipeline import drafts, duplicates
from teamlore_engine.pipeline.aliases import aliases_of
from teamlore_graph import keys, keywords, technologies
from teamlore_graph.entities import Entity, entity_key
from teamlore_graph.store import users
from teamlore_workers.readers import kinds

SPACE, USER = "a" * 16, "b" * 16
SENT = drafts.Submission(SPACE, USER, "writer", "adr", "c" * 16, 1_750_000_000_000_000)
RECORD = "# 7. Keep carts in Redis\r\n\r\nStatus: Accepted\r\n\r\nSee `shop/carts.py`.\r\n"
ITEMS = {
    "notes": [
        {"content": "Sessions are kept in Redis by `SessionStore`."},
        {"content": "Use  `git branch -D`!", "scope": "personal"},
        {"content": "The debugger is on 9229", "lifetime": "session", "session": "s1"},
        {"content": "Half done", "lifetime": "task", "task": "refunds", "files": ["a/b/*.py"]},
        {"content": "Prices are cents", "ref": "money", "title": "Money", "tags": ["decision"]},
    ],
    "conversation": [{"ref": "t1", "text": "Ship it", "thread": 3, "at": "2025-01-02"}],
    "documents": [{"ref": "adr/0007-carts.md", "text": RECORD, "at": "2025-01-02", "author": "x"}],
    "commits": [{"ref": "0123456789abcdef", "message": "Drop the cache", "files": ["a/b.py"]}],
    "code": [{"ref": "shop/carts.py", "digest": "1", "summary": "Carts.", "imports": ["db.py"]}],
}
TEXTS = [
    "The timeout is set to 30 s, and retries don't exceed 5 mins",
    "For carts, we use k8s with Postgres and C++ at /v2/orders/{id}",
    "Invoices are sent by the mailer via HTTPS",
    "Note that our builds can't run on Windows or on plan A",
    "getUserById reads HTTPServer.config; status != 200 costs $5 or 10%",
    "Zürich’s café, ＦＵＬＬ width, 購物車は保存される",
]


def of_item(kind, item):
    (draft,) = kinds.read(kind, msgspec.json.encode(item), SENT)
    stored = draft.record.properties()
    hashes = "digest fingerprint text_key wording_key identity audience thread_key sequence"
    handles = aliases_of(draft.record, draft.document) | anchor_keys(draft.record)
    return {name: stored[name] for name in hashes.split()} | {
        "handles": {name: keys.derived_key(SPACE, name) for name in sorted(handles)}
    }


def of_request(kind, items):
    accepted = dict(enumerate(msgspec.convert(items, list[drafts.ITEM_TYPES[kind]])))
    request = IngestRequest(namespace="shop", kind=kind, items=items, manifest=["a"])
    caller = SimpleNamespace(user=SimpleNamespace(id=USER))
    replay = Idempotency.of(caller, "key", (SPACE, kind, "adr", accepted, request.manifest, None))
    return [replay.job_id, replay.digest]


def word_lists():
    """A word that is added changes what is stored as much as one that is removed."""
    spellings = sorted(technologies._SPELLINGS)
    return {
        "stop words": " ".join(sorted(keywords.STOP_WORDS)),
        "technology terms": " ".join(
            f"{each}={'+'.join(keywords.index_terms(each))}" for each in spellings
        ),
        "technology entities": " ".join(f"{each}={entity_key(each)}" for each in spellings),
        "fillers": " ".join(sorted(duplicates._FILLERS | duplicates._PREPOSITIONS)),
        "names in s": " ".join(sorted(duplicates._NAMES_IN_S)),
        "synonyms": " ".join(f"{a}={b}" for a, b in sorted(duplicates._SYNONYMS.items())),
    }


def values():
    code = msgspec.convert(ITEMS["code"][0], drafts.ITEM_TYPES["code"])
    return {
        "items": {kind: [of_item(kind, each) for each in ITEMS[kind]] for kind in ITEMS},
        "idempotency": {kind: of_request(kind, ITEMS[kind]) for kind in ITEMS},
        "terms": {text: " ".join(keywords.index_terms(text)) for text in TEXTS},
        "wordings": {text: repr(duplicates.wording(text)) for text in TEXTS},
        "word lists": word_lists(),
        "entities": [
            Entity(*each).uuid(SPACE)
            for each in [("postgres", "Technology"), ("Cart-Service", "Service"), ("A.py", "File")]
        ],
        "sketch": " ".join(map(str, sketch(" ".join(TEXTS).encode(), FILE_SKETCH))),
        "code digest": digest_of(content_hash(RECORD), code),
        "token": users.hashed("tlore_example"),
        "sync block": block.checksum("- Prices are  cents.\n"),
        "passages": [text_key(each.content) for each in split("# A\n- " + "\n- ".join(TEXTS))],
    }


if __name__ == "__main__":
    json.dump(values(), sys.stdout, indent=1, ensure_ascii=False)
    print()
