"""What a client must know to mask text as the server would."""

from msgspec import Struct


class AllowList(Struct, kw_only=True):
    """Addresses and numbers that are not masked. In one, `*` stands for any text."""

    entries: list[str]
