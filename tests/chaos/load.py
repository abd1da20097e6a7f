"""Clients that send each write, under one Idempotency-Key, until it is acknowledged."""

import queue
import threading
import time
from dataclasses import dataclass

import httpx

from tests.harness import Team

_SERVICES = ("Checkout", "Ledger", "Search", "Billing", "Inventory", "Mailer", "Gateway")
_VERBS = ("keeps", "caches", "archives", "indexes", "queues", "encrypts", "counts")
_THINGS = ("carts", "invoices", "parcels", "sessions", "refunds", "coupons", "reviews")
_STORES = ("Postgres", "Redis", "Kafka", "SQLite", "RabbitMQ", "Elasticsearch", "MongoDB")
_IMPORT_EVERY = 10


@dataclass
class Write:
    """`texts` has each memory that it should become, by the ticket number that is in its text."""

    key: str
    path: str
    body: dict
    texts: dict[str, str]
    job_id: str | None = None


class Load:
    def __init__(self, server, clients, random):
        self._random = random
        self._teams = [Team(server), Team(server)]
        self._waiting = queue.Queue()
        self._stopping = threading.Event()
        self.spaces = [team.space for team in self._teams]
        self.writes, self.wrong_answers, self.resent = [], [], []
        self._clients = []
        for _ in range(clients):
            member = self._teams[0].member("writer")
            server.admin.grant(self._teams[1].namespace, member.name, "writer")
            self._clients.append(threading.Thread(target=self._send_all, args=(member.http,)))
        self.reader = member

    def __enter__(self):
        for client in self._clients:
            client.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for client in self._clients:
            client.join()

    def add(self, count):
        """Hand out more writes. The first is a bulk import, so that both queues get work."""
        for position in range(count):
            key = f"w{len(self.writes)}"
            namespace = self._random.choice(self._teams).namespace
            if position % _IMPORT_EVERY:
                write = self._save(key, namespace)
            else:
                write = self._import(
                    key, namespace, self._random.randint(2 if position else 11, 20)
                )
            self.writes.append(write)
            self._waiting.put(write)

    def unanswered(self):
        return self._waiting.unfinished_tasks

    def _save(self, key, namespace):
        texts = self._texts(key, 1)
        (content,) = texts.values()
        return Write(key, "/v1/memories", {"namespace": namespace, "content": content}, texts)

    def _import(self, key, namespace, size):
        texts = self._texts(key, size)
        kind = self._random.choice(("notes", "conversation", "documents"))
        items = [
            {
                "notes": {"content": text},
                "conversation": {"ref": ticket, "thread": key, "speaker": "dev", "text": text},
                "documents": {"ref": f"{ticket}.md", "text": f"# Plan {ticket}\n\n{text}\n"},
            }[kind]
            for ticket, text in texts.items()
        ]
        body = {"namespace": namespace, "kind": kind, "items": items}
        return Write(key, "/v1/ingest", body, texts)

    def _texts(self, key, count):
        texts = {}
        for ticket in (f"{key}n{number}" for number in range(count)):
            words = map(self._random.choice, (_SERVICES, _VERBS, _THINGS, _STORES))
            texts[ticket] = "{} {} {} in {} since ticket {}.".format(*words, ticket)
        return texts

    def _send_all(self, http):
        while not self._stopping.is_set():
            try:
                write = self._waiting.get(timeout=0.1)
            except queue.Empty:
                continue
            while not (self._is_answered(http, write) or self._stopping.is_set()):
                self.resent.append(write.key)
                time.sleep(0.5)
            self._waiting.task_done()

    def _is_answered(self, http, write):
        try:
            reply = http.post(write.path, json=write.body, headers={"Idempotency-Key": write.key})
        except httpx.TransportError:
            return False
        if reply.status_code == 503 and "Retry-After" in reply.headers:
            return False
        if reply.is_success:
            write.job_id = reply.json()["job_id"]
        else:
            self.wrong_answers.append(f"{write.key} was answered {reply.status_code}: {reply.text}")
        return True
