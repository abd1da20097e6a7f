import pytest

from teamlore_core.paths import glob_matches, normal_path


def test_paths_use_slashes_and_keep_the_mark_of_a_folder():
    assert normal_path(".\\src\\carts\\") == "src/carts/"
    assert normal_path("./src//carts.py") == "src/carts.py"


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


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [("Router.*", True), ("*.{handle,on}Text", True), ("router.*", False), ("{a,b}" * 50, False)],
)
def test_a_glob_matches_a_symbols_name_as_it_does_a_files(pattern, matches):
    assert glob_matches(pattern, "Router.handleText") is matches
