"""Browsers' sign-ins, and the one-time links that lead to them. Each stands in for a token."""

import secrets

from teamlore_core.times import now
from teamlore_graph.database import View
from teamlore_graph.store.users import hashed


def create(view: View, token_hash: str, expires_at: int, *, is_link: bool) -> str:
    """Return the secret of a new sign-in or link. It is void if the token has just changed."""
    secret = secrets.token_hex(24)
    view.run(
        """
        MATCH (t:Token {hash: $token_hash}) SET t.created_at = t.created_at
        WITH t WHERE properties(t).hash = $token_hash
        CREATE (:SignIn $sign_in)-[:WITH]->(t)
        """,
        token_hash=token_hash,
        sign_in={"hash": hashed(secret), "expires_at": expires_at, "is_link": is_link},
    )
    return secret


def redeem(view: View, code: str, expires_at: int) -> str | None:
    """Turn a link into a sign-in, and return its secret. Of two who race, one gets None."""
    secret = secrets.token_hex(24)
    redeemed = view.value(
        """
        MATCH (i:SignIn {hash: $code}) SET i.expires_at = i.expires_at
        WITH i WHERE i.is_link AND i.expires_at > $now
        SET i.is_link = false, i.hash = $hash, i.expires_at = $expires_at
        RETURN true
        """,
        code=hashed(code),
        hash=hashed(secret),
        expires_at=expires_at,
        now=now(),
    )
    return secret if redeemed else None


def end(view: View, secret: str) -> None:
    view.run("MATCH (i:SignIn {hash: $hash}) DETACH DELETE i", hash=hashed(secret))


def drop_expired(view: View) -> None:
    view.run("MATCH (i:SignIn) WHERE i.expires_at < $now DETACH DELETE i", now=now())
