"""Identifiers: random ids, keys derived by hashing, and the names of spaces and audiences."""

import hashlib
import secrets

import msgspec


def new_id() -> str:
    return secrets.token_hex(8)


def derived_key(*parts: object) -> str:
    """Hash the parts. These keys are stored, so the recipe is part of the store's format."""
    return hashlib.blake2b(msgspec.json.encode(parts), digest_size=16).hexdigest()


def private_space(namespace_id: str, user_id: str) -> str:
    """Return a user's private part of a namespace. The shared part's key is the namespace's id."""
    return f"{namespace_id}_{user_id}"


def namespace_id_of(space: str) -> str:
    return space.partition("_")[0]


def audience(space: str, session: str | None = None) -> str:
    """Return the value that both search indexes filter on: a space, or one session within it."""
    return f"{space}_{derived_key(session)}" if session else space


def ended_audience(space: str) -> str:
    """Return the audience of a closed task's memories, which no search includes."""
    return f"{space}_ended"


def candidate_audience(space: str) -> str:
    """Return the audience of what no person has accepted yet, which no search includes."""
    return f"{space}_candidates"


def code_audience(space: str) -> str:
    """Return the audience of the code map's files, which only a search for code includes."""
    return f"{space}_code"
