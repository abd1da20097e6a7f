import os

import pytest

from teamlore.local.textfiles import TextFile
from teamlore_core.errors import Conflict


def test_an_edit_made_while_the_draft_goes_to_disk_is_not_overwritten(tmp_path, monkeypatch):
    path = tmp_path / "AGENTS.md"
    path.write_text("Old")
    monkeypatch.setattr(os, "fsync", lambda _: path.write_text("The user's"))

    with pytest.raises(Conflict, match="Another program changed"):
        TextFile.read(path).write("Ours")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "The user's")
