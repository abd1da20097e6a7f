import pytest

from tests.fuzz.seeds import SEEDS
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_on_its_seeds_whole_and_cut_off(name):
    for seed in SEEDS[name]:
        for end in range(len(seed), -1, -len(seed) // 10):
            TARGETS[name](seed[:end])
