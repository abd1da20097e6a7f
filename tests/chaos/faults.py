"""Kills one part of the server, by its process id, and times the way back."""

import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

import psutil
import redis

from teamlore_core.times import now
from teamlore_graph.database import Database
from tests.harness import eventually, is_alive

PARTS = ("interactive-worker", "bulk-worker", "api", "redis", "neo4j", "supervisor")
_PATIENCE = 600


@dataclass
class Fault:
    """From the part's return, `resumed` runs until the jobs that were cut short have finished and
    both queues have finished one since, and `caught_up` until no write or job is left.

    `answered` is the slowest call while it was dead: a 503 without Neo4j, or else a recall.
    """

    part: str
    jobs_in_flight: int
    away: float = 0
    resumed: float = 0
    caught_up: float = 0
    answered: float | None = None


@contextmanager
def graph_of(server):
    with closing(Database(server.settings())) as database:
        view = database.unscoped
        yield view


def strike(server, part, load, variables):
    with graph_of(server) as graph:
        if part.endswith("-worker"):
            eventually(lambda: _is_at_work(graph, part) or _is_idle(graph, load), _PATIENCE)
        fault = Fault(part, _unfinished(graph))
        running = graph.column("MATCH (j:Job {state: 'running'}) WHERE j.due_at > 0 RETURN j.id")
    killed_at = time.monotonic()
    if part == "supervisor":
        _kill_supervisor(server, variables)
    else:
        fault.answered = _kill_child(server, part, load.reader)
    back_at, since = time.monotonic(), now()
    load.add(2)
    with graph_of(server) as graph:
        eventually(lambda: _has_resumed(graph, running, since), _PATIENCE, pause=0.25)
        fault.resumed = time.monotonic() - back_at
        eventually(lambda: _is_idle(graph, load), _PATIENCE, pause=0.25)
    fault.away, fault.caught_up = back_at - killed_at, time.monotonic() - back_at
    return fault


def _kill_supervisor(server, variables):
    orphans = server.children().values()
    server.process.kill()
    server.process.wait()
    server.start(**variables)
    assert not any(map(is_alive, orphans)), "a child of the killed supervisor was left running"


def _kill_child(server, part, member):
    """The supervisor is held still, or it would bring the child back before anyone had called."""
    child, redis_url = server.children()[part], server.settings().redis_url
    with frozen(psutil.Process(server.process.pid)):
        child.kill()
        eventually(lambda: not is_alive(child))
        slowest = None if part == "api" else max(_timed_recall(member, part) for _ in range(5))
    eventually(lambda: _has_been_replaced(server, part, child), _PATIENCE)
    eventually(lambda: server.is_ready() and _answers(redis_url), _PATIENCE, pause=0.2)
    return slowest


@contextmanager
def frozen(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def _timed_recall(member, part):
    started = time.monotonic()
    question = {"namespace": member.namespace, "query": f"where are carts kept at {started}?"}
    reply = member.http.post("/v1/recall", json=question)
    expected = (503, True) if part == "neo4j" else (200, False)
    assert (reply.status_code, "Retry-After" in reply.headers) == expected, reply.text
    return time.monotonic() - started


def _has_been_replaced(server, part, child):
    try:
        return server.children().get(part, child) != child
    except psutil.NoSuchProcess:
        return False


def _answers(redis_url):
    try:
        with redis.Redis.from_url(redis_url, retry=None) as connection:
            return connection.ping()
    except redis.RedisError:
        return False


def _is_at_work(graph, worker):
    query = "MATCH (j:Job {state: 'running', queue: $queue}) WHERE j.due_at > 0 RETURN count(*)"
    return graph.value(query, queue=worker.removesuffix("-worker"))


def _has_resumed(graph, running, since):
    query = """
        RETURN NOT EXISTS { (j:Job WHERE j.id IN $running AND j.state <> 'completed') } AND COUNT {
            MATCH (j:Job {state: 'completed'}) WHERE j.finished_at > $since RETURN DISTINCT j.queue
        } = 2
        """
    return graph.value(query, running=running, since=since)


def _unfinished(graph):
    return graph.value("MATCH (j:Job) WHERE j.state IN ['pending', 'running'] RETURN count(*)")


def _is_idle(graph, load):
    return not load.unanswered() and not _unfinished(graph)
