import pytest

from teamlore_core.models.jobs import Commit
from teamlore_engine.text.classification import without_trailers, worth_keeping


@pytest.mark.parametrize(
    ("message", "is_kept"),
    [
        ("Store carts in Postgres instead of Redis", True),
        ("Carts\n\nThey were lost whenever the cache restarted.", True),
        ("Fix a typo in the readme", False),
        ("Merge branch 'carts'\n\nThis brings in the work on the carts.", False),
        ("Update carts", False),
    ],
)
def test_a_commit_is_kept_if_it_explains_something(message, is_kept):
    assert worth_keeping([Commit(ref="a" * 40, message=message)]) == [is_kept]


def test_a_revert_keeps_the_commit_that_it_reverts():
    revert = Commit(ref="b" * 40, message='Revert "Update carts"')
    assert worth_keeping([Commit(ref="a" * 40, message="Update carts"), revert]) == [True, True]


def test_trailers_are_dropped():
    assert without_trailers("Pin httpx\n\nSigned-off-by: Web team\n") == "Pin httpx"
