"""How much each signal counts in the ranking, as `TEAMLORE_RANKING` sets it."""

from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from teamlore_core.errors import Misconfigured

_Weight = Annotated[float, Meta(ge=0, le=100)]


class Weights(Struct, frozen=True, kw_only=True):
    vector: _Weight = 1.0
    keyword: _Weight = 0.55
    exact: _Weight = 4.0
    passages: _Weight = 0.3
    thread: _Weight = 0.6
    relations: _Weight = 0.15
    author: _Weight = 1.5
    recency: _Weight = 0.0

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a preset's name, `signal=weight` pairs, or the one followed by the others."""
        values: dict[str, object] = {}
        for part in filter(None, map(str.strip, text.lower().split(","))):
            name, is_pair, value = map(str.strip, part.partition("="))
            if not is_pair and name not in PRESETS:
                raise Misconfigured(f"TEAMLORE_RANKING: the presets are {', '.join(PRESETS)}.")
            if is_pair and name not in cls.__struct_fields__:
                signals = ", ".join(cls.__struct_fields__)
                raise Misconfigured(f"TEAMLORE_RANKING: no signal is named {name}. Use {signals}.")
            values |= {name: value} if is_pair else PRESETS[name]
        try:
            return msgspec.convert(values, cls, strict=False)
        except msgspec.ValidationError as error:
            raise Misconfigured(f"TEAMLORE_RANKING cannot be used: {error}.") from None


PRESETS: dict[str, dict[str, float]] = {
    "default": {},
    "70-20-10": dict.fromkeys(Weights.__struct_fields__, 0.0)
    | {"vector": 0.7, "keyword": 0.2, "exact": Weights().exact, "recency": 0.1},
}
