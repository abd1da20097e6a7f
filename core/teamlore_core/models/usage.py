"""How often memories are used, and the report on a period."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from teamlore_core.models import Request
from teamlore_core.models.relations import MemoryRef

Mark = Literal["helpful", "wrong"]
Event = Literal["volunteered", "recalled", "stopped", "confirmed", "dismissed", "helpful", "wrong"]


class Usage(Struct, kw_only=True):
    """`volunteered` is in context, briefings and findings; `stopped` is in blocking findings."""

    volunteered: int = 0
    recalled: int = 0
    stopped: int = 0
    confirmed: int = 0
    dismissed: int = 0
    helpful: int = 0
    wrong: int = 0


class Marking(Request, kw_only=True):
    mark: Mark


class ReportEntry(MemoryRef, kw_only=True):
    """A memory, with the fields that its section uses."""

    at: datetime | None = None
    by: str | None = None
    successor: MemoryRef | None = None
    count: int | None = None
    rule: str | None = None


class ReportSection(Struct, kw_only=True):
    """The first of `total` entries."""

    total: int
    items: list[ReportEntry]


class Waiting(Struct, kw_only=True):
    candidates: int
    inbox: int
    review: int


class Report(Struct, kw_only=True):
    """It names only shared memories. A `total`, and each number in `waiting`, stops at 1,000.

    `never_used` is current guidance that was not given even before `since`, oldest first.
    """

    namespace: str
    since: datetime
    usage: Usage
    decided: ReportSection
    replaced: ReportSection
    edited: ReportSection
    stopped: ReportSection
    most_used: ReportSection
    never_used: ReportSection
    most_dismissed: ReportSection
    waiting: Waiting
