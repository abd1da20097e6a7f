"""Runs the services of compose.yaml as plain processes, on a test server's Neo4j and Redis."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import yaml
from redis import Redis

from teamlore_deploy.ports import LOOPBACK, free_ports
from tests.harness import clean_environment, eventually

DEPLOY = Path(__file__).parents[2] / "deploy"
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
SERVICES = COMPOSE["services"]


def interpolated(text, env_file):
    """Fill in `${NAME:-default}` and `${NAME:?complaint}`, as Compose does."""

    def value(match):
        name, operator, rest = match.groups()
        return env_file[name] if operator == "?" else env_file.get(name, rest)

    return re.sub(r"\$\{(\w+):([-?])([^}]*)\}", value, text)


class Service:
    """Only addresses differ from the file: containers' names and ports become loopback's."""

    def __init__(self, name, server, folder, **env_file):
        self.definition = SERVICES[name]
        self.port = free_ports(1)[0]
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.log = folder / f"{name}-{self.port}.log"
        settings = server.settings()
        neo4j, redis = urlsplit(settings.neo4j_uri), urlsplit(settings.redis_url)
        self.addresses = {
            "neo4j:": f"{LOOPBACK}:",
            "@redis:": f"@{LOOPBACK}:",
            "0.0.0.0": LOOPBACK,
            "7420": str(self.port),
            "7687": str(neo4j.port),
            "6379": str(redis.port),
        }
        passwords = {"NEO4J_PASSWORD": settings.neo4j_password, "REDIS_PASSWORD": redis.password}
        self._env_file = env_file | passwords
        redis_folder = Path(server.children()["redis"].exe()).parent
        folders = [Path(sys.executable).parent, redis_folder, os.environ["PATH"]]
        self._path = os.pathsep.join(map(str, folders))
        self.process = None

    @property
    def environment(self):
        own = {name: self._local(value) for name, value in self.definition["environment"].items()}
        return clean_environment() | {"PATH": self._path} | self._env_file | own

    def start(self):
        with self.log.open("w") as log:
            command = list(map(self._local, self.definition["command"]))
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        return self

    def execute(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def is_healthy(self):
        form, *words = map(self._local, self.definition["healthcheck"]["test"])
        return self.execute(*(["sh", "-c"] if form == "CMD-SHELL" else []), *words).returncode == 0

    def wait_until_healthy(self):
        eventually(lambda: self.process.poll() is not None or self.is_healthy())
        assert self.process.poll() is None, self.log.read_text()

    def wait_until_it_takes_jobs(self):
        process = psutil.Process(self.process.pid)

        def is_waiting_on_a_queue():
            assert self.process.poll() is None, self.log.read_text()
            own = {"{}:{}".format(*each.laddr) for each in process.net_connections()}
            return own & {each["addr"] for each in redis.client_list() if each["cmd"] == "brpop"}

        with Redis.from_url(self.environment["TEAMLORE_REDIS_URL"]) as redis:
            eventually(is_waiting_on_a_queue)

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def _local(self, text):
        pattern = "|".join(map(re.escape, self.addresses))
        return interpolated(re.sub(pattern, lambda m: self.addresses[m[0]], text), self._env_file)
