"""Configures the Neo4j and Redis that `teamlore serve` runs as its children."""

import os
import subprocess
from pathlib import Path

from teamlore_core.errors import Misconfigured
from teamlore_core.settings import Settings
from teamlore_deploy.data_folder import DataFolder, write_private
from teamlore_deploy.ports import LOOPBACK
from teamlore_deploy.programs import Java, Programs
from teamlore_deploy.supervisor import Child
from teamlore_graph import disk

_OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
# After a write that failed, Neo4j stays up and logs this for every query.
_PANIC = b"TransactionStartFailed]: The database has encountered a critical error"


def neo4j_child(
    folder: DataFolder, home: Path, programs: Programs, settings: Settings, port: int
) -> Child:
    java = [*_java_command(programs.java()), "-cp", str(programs.neo4j_jars() / "*")]
    config = home / "conf"
    config.mkdir(exist_ok=True)
    options = {
        "server.bolt.listen_address": f"{LOOPBACK}:{port}",
        "server.http.enabled": "false",
        # Neo4j sends keep-alives during long queries, so drivers can give up after 5 silent ones.
        "server.bolt.connection_keep_alive": "1s",
        "server.bolt.connection_keep_alive_probes": "5",
        "server.bolt.connection_keep_alive_streaming_scheduling_interval": "500ms",
        # Its clients have ended before it is stopped, so it need not wait for them.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
        "server.memory.pagecache.size": f"{settings.neo4j_page_cache_mb}m",
        # Transaction logs hold what was forgotten, so keep only what recovery needs.
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.rotation.size": "1M",
        "db.tx_log.preallocate": "false",
        # A search visits every segment of the vector index, and the default keeps 50 of each size.
        "internal.dbms.index.vector.standard_merge_factor": "4",
        "internal.dbms.index.vector.intra_merge_workers": "1",
        "client.allow_telemetry": "false",
        "dbms.usage_report.enabled": "false",
        "dbms.fleet_manager.enabled": "false",
        "server.fleet_discovery.enabled": "false",
    }
    write_private(config / "neo4j.conf", "".join(f"{k}={v}\n" for k, v in options.items()))
    _set_first_password(folder, home, java)
    command = [
        *java,
        f"-Xmx{settings.neo4j_heap_mb}m",
        "-XX:+UseParallelGC",  # G1 spends a tenth of a small machine on its concurrent phases.
        "-XX:+ExitOnOutOfMemoryError",
        "org.neo4j.server.Neo4jCommunity",
        f"--home-dir={home}",
        f"--config-dir={config}",
        "--console-mode",
    ]

    def is_broken(output: bytes) -> bool:
        # A restart helps only once the disk has room again.
        return _PANIC in output and disk.free_mb(home) >= disk.RESERVE_MB

    return Child("neo4j", command, stop_seconds=60, is_server=True, is_broken=is_broken)


def redis_child(folder: DataFolder, programs: Programs, port: int) -> Child:
    config = folder.run / "redis.conf"
    # Nothing is saved: Redis carries only job ids, and the workers send those again.
    write_private(
        config,
        f'bind {LOOPBACK}\nport {port}\nrequirepass {folder.password("redis")}\nsave ""\n'
        "appendonly no\nmaxmemory-policy noeviction\n",
    )
    return Child("redis", [str(programs.redis()), str(config)], is_server=True)


def _java_command(java: Java) -> list[str]:
    return [
        str(java.command),
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES),
        "--enable-native-access=ALL-UNNAMED",
        "--add-modules=jdk.incubator.vector",
        *(["--sun-misc-unsafe-memory-access=allow"] if java.version >= 24 else []),
    ]


def _set_first_password(folder: DataFolder, home: Path, java: list[str]) -> None:
    if (home / "data/dbms/auth.ini").exists():
        return
    # Java reads these arguments from a file, which keeps the password out of `ps`.
    arguments = folder.run / "neo4j-admin.args"
    password = folder.password("neo4j")
    write_private(arguments, f"org.neo4j.cli.AdminTool dbms set-initial-password {password}\n")
    homes = {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")}
    done = subprocess.run(
        [*java, f"@{arguments}"], env={**os.environ, **homes}, capture_output=True, text=True
    )
    arguments.unlink()
    if done.returncode:
        last_line = (done.stdout + done.stderr).strip().splitlines()[-1:]
        raise Misconfigured(f"Neo4j's password could not be set: {''.join(last_line)}")
