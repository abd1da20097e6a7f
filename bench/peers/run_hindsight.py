"""Loads Hindsight, and searches it over HTTP. Runs in Hindsight's environment."""

import hashlib
import http.client
import json
import os
import sys
from importlib.metadata import version
from pathlib import Path
from statistics import fmean

import psycopg2
from exchange import Exchange, Workload, ask
from psycopg2.extras import execute_values

_ROWS = """
    INSERT INTO documents (id, bank_id, original_text, content_hash, retain_params)
    SELECT item, bank, text, hash, '{"event_date": null}' FROM items;
    INSERT INTO chunks (chunk_id, document_id, bank_id, chunk_index, chunk_text, content_hash)
    SELECT chunk, item, bank, 0, text, hash FROM items;
    INSERT INTO memory_units
        (bank_id, document_id, chunk_id, text, context, embedding, search_vector)
    SELECT bank, item, chunk, text, '', vector, to_tsvector('english', text) FROM items;
    """


class Api:
    """One kept-alive connection, as Teamlore is timed with."""

    def __init__(self) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", int(os.environ["PORT"]))

    def call(self, method: str, path: str, body: dict) -> dict:
        headers = {"Content-Type": "application/json"}
        self._connection.request(method, f"/v1/default/banks/{path}", json.dumps(body), headers)
        reply = self._connection.getresponse()
        if reply.status >= 400:
            raise SystemExit(f"Hindsight answered {reply.status}: {reply.read()!r}")
        return json.load(reply)


def load(workload: Workload) -> None:
    """Insert the rows that retaining each item, undated, would store, and index them afterwards.

    Hindsight makes the banks and their indexes. The links between memories, which this set-up
    never reads, are left out.
    """
    api = Api()
    for namespace in dict.fromkeys(namespace for namespace, _, _ in workload.items):
        api.call("PUT", namespace, {})
    database = psycopg2.connect(os.environ["POSTGRES_URL"])
    database.autocommit = True
    cursor = database.cursor()
    cursor.execute("""SELECT indexname, indexdef FROM pg_indexes
        WHERE tablename = 'memory_units' AND indexdef NOT LIKE '%UNIQUE%'""")
    indexes = dict(cursor.fetchall())
    cursor.execute(f"DROP INDEX {', '.join(indexes)}")
    cursor.execute("""CREATE TEMPORARY TABLE items (
        bank text, item text, text text, vector vector, hash text,
        chunk text GENERATED ALWAYS AS (bank || '_' || item || '_0') STORED)""")
    rows = zip(workload.items, workload.vectors, strict=True)
    values = (
        (*item, str(v.tolist()), hashlib.sha256(item[2].encode()).hexdigest()) for item, v in rows
    )
    execute_values(cursor, "INSERT INTO items VALUES %s", values)
    for statement in (_ROWS, *indexes.values(), "DROP TABLE items", "VACUUM ANALYZE"):
        cursor.execute(statement)
    database.close()


def main(exchange: Exchange) -> None:
    workload = exchange.read_workload()
    if not exchange.holds(workload):
        load(workload)
        exchange.mark_loaded(workload)

    # Its results are limited by tokens. At four characters each, this is room for twice the limit.
    tokens = int(workload.limit * fmean(len(text) for _, _, text in workload.items) / 2)
    options = {"budget": "low", "max_tokens": tokens, "types": ["world"]}
    options["include"] = {"entities": None}
    api = Api()

    def search(namespace: str, query: str) -> list[str]:
        reply = api.call("POST", f"{namespace}/memories/recall", {"query": query, **options})
        return [result["document_id"] for result in reply["results"][: workload.limit]]

    exchange.write_answers(ask(workload, search, version("hindsight-api-slim")))


if __name__ == "__main__":
    main(Exchange(Path(sys.argv[1])))
