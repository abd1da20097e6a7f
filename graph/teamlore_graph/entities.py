"""The entities that memories are about, and the facts that relate them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from teamlore_core.models.relations import Origin
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record
from teamlore_graph.technologies import canonical_technology

EntityKind = Literal["File", "Technology", "Service", "Name"]


@dataclass(frozen=True)
class Entity:
    name: str
    kind: EntityKind

    @property
    def key(self) -> str:
        return self.name if self.kind == "File" else entity_key(self.name)

    def uuid(self, space: str) -> str:
        return derived_key("entity", space, self.key)


@dataclass(frozen=True)
class Fact:
    """A triple such as Checkout USES Redis. `text` is the sentence that states it."""

    subject: Entity
    name: str
    target: Entity
    text: str
    origin: Origin = "rule"


@dataclass(frozen=True)
class Episode:
    """A memory's source text and what was found in it. It shares the memory's id."""

    record: Record
    text: str
    entities: Sequence[Entity]
    facts: Sequence[Fact]

    @property
    def all_entities(self) -> list[Entity]:
        """Return each entity once, including those that only the facts name."""
        ends = (entity for fact in self.facts for entity in (fact.subject, fact.target))
        by_key: dict[str, Entity] = {}
        for entity in (*self.entities, *ends):
            by_key.setdefault(entity.key, entity)
        return list(by_key.values())


def entity_key(name: str) -> str:
    """Give one key to `Postgres` and `PostgreSQL`, and to `checkout-service` and `Checkout`."""
    name = canonical_technology(name) or name
    return re.sub(r"[\s_-]+", " ", name.casefold()).removesuffix(" service")
