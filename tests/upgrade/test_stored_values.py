import json
from pathlib import Path

import pytest

from tests.upgrade.stored_values import values

PINNED = json.loads(Path(__file__).with_name("format-1.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("kind", PINNED)
def test_what_is_stored_is_computed_as_the_first_release_did(kind):
    assert values()[kind] == PINNED[kind]
