import os
import stat

import pytest

from teamlore_core.atomic import DRAFT_SUFFIX, atomic_open, atomic_write


def mode_of(file):
    return stat.S_IMODE(file.stat().st_mode)


@pytest.mark.parametrize("durable", [False, True])
def test_a_replaced_file_is_private_and_no_draft_is_left(tmp_path, durable):
    file = tmp_path / "token"
    file.write_text("old")
    file.chmod(0o644)

    atomic_write(file, b"new", durable=durable)

    assert (file.read_text(), mode_of(file)) == ("new", 0o600)
    assert list(tmp_path.iterdir()) == [file]


def test_readers_see_the_old_content_until_the_end_and_after_a_failure(tmp_path):
    file = tmp_path / "notes"
    file.write_text("old")

    with pytest.raises(KeyboardInterrupt), atomic_open(file) as stream:
        stream.write(b"half")
        stream.flush()
        (draft,) = tmp_path.glob(f"notes.*{DRAFT_SUFFIX}")
        assert (file.read_text(), mode_of(draft)) == ("old", 0o600)
        raise KeyboardInterrupt

    assert file.read_text() == "old"
    assert list(tmp_path.iterdir()) == [file]


def test_a_users_file_keeps_its_mode_and_a_new_one_follows_the_umask(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.touch()
    old.chmod(0o751)
    umask = os.umask(0o027)
    try:
        for file in (old, new):
            with atomic_open(file, mode=0o666, keep_permissions=True) as stream:
                stream.write(b"text")
    finally:
        os.umask(umask)

    assert (mode_of(old), mode_of(new)) == (0o751, 0o640)


def test_a_symbolic_link_stays_a_link(tmp_path):
    link, target = tmp_path / "link", tmp_path / "target"
    link.symlink_to(target)

    atomic_write(link, b"text")

    assert link.is_symlink()
    assert target.read_text() == "text"
