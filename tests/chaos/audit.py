"""Compares the graph with what the clients were told."""

import re
from collections import Counter

_TICKET = re.compile(r"\bw\d+n\d+\b")
_RECALLED = 40


def audit(graph, load, random):
    """Return a line for everything that is not as it should be."""
    return [
        *load.wrong_answers,
        *_of_memories(graph, load),
        *_of_jobs(graph, load),
        *_of_indexes(load, random),
    ]


def _of_memories(graph, load):
    rows = graph.rows(
        """
        MATCH (m:Memory) WHERE m.space IN $spaces
        RETURN coalesce(m.title, '') + ' ' + m.content,
            [(c:Chunk)-[:PART_OF]->(m) | c.embedding_1 IS NOT NULL],
            m.link_job IS NULL AND COUNT { (m)-[:FROM]->(:Episodic) } = 1
                AND EXISTS { (m)-[:ABOUT]->(:Entity) }
        """,
        spaces=load.spaces,
    )
    stored = Counter()
    for text, vectors, is_linked in rows:
        ticket = _TICKET.search(text)[0]
        stored[ticket] += 1
        if vectors != [True]:
            yield f"{ticket} should have one embedded chunk, and has {vectors}"
        if not is_linked:
            yield f"{ticket} is not linked, or is linked twice"
    for ticket in (ticket for write in load.writes for ticket in write.texts):
        if stored[ticket] != 1:
            yield f"{ticket} is stored {stored[ticket]} times"


def _of_jobs(graph, load):
    """Deduplication would hide a write that was done twice, but its second job would show."""
    query = "MATCH (j:Job) WHERE j.space IN $spaces RETURN j.id"
    for job_id in set(graph.column(query, spaces=load.spaces)) - {w.job_id for w in load.writes}:
        yield f"job {job_id} belongs to no acknowledged write"
    query = "MATCH (i:JobItem) WHERE i.space IN $spaces RETURN count(*)"
    if left := graph.value(query, spaces=load.spaces):
        yield f"{left} items still wait in jobs"
    for write in (each for each in load.writes if each.job_id):
        job, size = load.reader.job(write.job_id), len(write.texts)
        outcome = (job.state, job.errors, job.progress.done, job.progress.created)
        if outcome != ("completed", [], size, size) or job.progress.linked < size:
            yield f"{write.key} ended as {job}"


def _of_indexes(load, random):
    """Neo4j recovers its search indexes apart from the graph."""
    for write in random.sample(load.writes, min(_RECALLED, len(load.writes))):
        ticket, text = random.choice(list(write.texts.items()))
        for mode, query in (("keyword", ticket), ("vector", text)):
            found = load.reader.recall(write.body["namespace"], query, mode=mode, limit=50)
            if not any(ticket in _TICKET.findall(each.content) for each in found.results):
                yield f"{ticket} is not recalled in {mode} mode"
