import json

import pytest

from teamlore_core.models.code import CodeFile, Export, FindRequest
from teamlore_core.sketches import FILE_SKETCH, sketch
from teamlore_engine.code.files import meets
from teamlore_engine.code.staleness import detect_moves, with_moves


def file(ref, name):
    text = " ".join(f"{name}{number}" for number in range(300)).encode()
    return CodeFile(ref=ref, digest="1", sketch=sketch(text, FILE_SKETCH))


def test_a_file_moves_to_the_new_one_that_is_like_it_and_takes_its_folder_along():
    gone = [file("billing/tax.py", "tax"), file("deleted.py", "old")]
    new = [file("money/tax.py", "tax"), file("added.py", "new")]

    assert detect_moves(gone, new) == {"billing/tax.py": "money/tax.py", "billing/": "money/"}


def test_a_folder_that_was_split_has_not_moved():
    gone = [file("billing/tax.py", "tax"), file("billing/pay.py", "pay")]

    assert "billing/" not in detect_moves(gone, [file("a/tax.py", "tax"), file("b/pay.py", "pay")])


def test_an_old_path_leads_to_its_latest_place():
    stored = with_moves('{"a.py": "b.py"}', {"b.py": "c.py"})

    assert json.loads(stored) == {"a.py": "c.py", "b.py": "c.py"}


@pytest.mark.parametrize(
    ("conditions", "is_met"),
    [
        ({"under": "shop"}, True),
        ({"under": "sho"}, False),
        ({"under": "{shop,admin}"}, True),
        ({"exports": "tot*"}, True),
        ({"exports": "Cart.*"}, True),
        ({"exports": "Cart"}, False),
        ({"exports": "{total,sum}"}, True),
        ({"depends_on": "session"}, True),
        ({"depends_on": "core.session"}, True),
        ({"depends_on": "sessions"}, False),
        ({"depends_on": "{redis,valkey}"}, True),
    ],
)
def test_the_exact_conditions_of_find(conditions, is_met):
    carts = CodeFile(
        ref="shop/carts.py",
        digest="1",
        exports=[Export(name="Cart.total", kind="method", line=3)],
        imports=["core/session.py"],
        packages=["redis"],
    )

    assert meets(carts, FindRequest(namespace="shop", **conditions)) == is_met
