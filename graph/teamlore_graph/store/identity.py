"""What tells this store from any other."""

from teamlore_graph.database import View


def store_id(view: View) -> str:
    """Return the id that Neo4j gave its database, which no restart or change of address alters."""
    return str(view.value("CALL db.info() YIELD id RETURN id"))
