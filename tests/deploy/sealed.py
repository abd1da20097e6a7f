"""Runs a command with loopback alone, and notes each attempt to reach anything else.

As a program, this is what runs first inside the new namespaces.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

# With process ids of its own, nothing that was started inside can outlive the command.
_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
# No more than these: a proxy would hide attempts, and some telemetry keeps quiet if `CI` is set.
_KEPT = ("PATH", "HOME", "JAVA_HOME", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME")
_SET_FLAGS, _UP = 0x8914, 1
_NO_SUCH_NAME = b"\x81\x83\x00\x01" + bytes(6)


@dataclass
class Attempts:
    names_looked_up: list[str]
    packets_without_route: int


def why_not_allowed():
    try:
        return subprocess.run([*_UNSHARE, "true"], capture_output=True, text=True).stderr.strip()
    except FileNotFoundError:
        return "there is no `unshare`"


def run_sealed(command, folder):
    done = subprocess.run(
        [*_UNSHARE, sys.executable, "-m", "tests.deploy.sealed", folder, *command],
        cwd=Path(__file__).parents[2],
        env={k: v for k, v in os.environ.items() if k in (*_KEPT, "TEAMLORE_CACHE_DIR")},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return Attempts(**json.loads((folder / "attempts.json").read_text()))


def _raise_loopback():
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def _take_over_look_ups(folder):
    """Send them all to loopback. The machine's own resolvers listen on files, which still work."""
    replacements = {
        "resolv.conf": "nameserver 127.0.0.1\n",
        "nsswitch.conf": "hosts: files dns\n",
        "hosts": f"127.0.0.1 localhost {socket.gethostname()}\n",
    }
    for name, text in replacements.items():
        (folder / name).write_text(text)
        if Path("/etc", name).exists():
            subprocess.run(["mount", "--bind", folder / name, f"/etc/{name}"], check=True)
    if Path("/run/nscd").exists():
        subprocess.run(["mount", "-t", "tmpfs", "none", "/run/nscd"], check=True)


def _deny_every_name(resolver, names):
    while True:
        query, asker = resolver.recvfrom(512)
        labels, at = [], 12
        while length := query[at]:
            labels.append(query[at + 1 : at + 1 + length].decode())
            at += 1 + length
        names.add(".".join(labels))
        resolver.sendto(query[:2] + _NO_SUCH_NAME + query[12 : at + 5], asker)


def _packets_without_route():
    heads, values = map(str.split, Path("/proc/net/snmp").read_text().splitlines()[:2])
    count = int(values[heads.index("OutNoRoutes")])
    if (ipv6 := Path("/proc/net/snmp6")).exists():
        count += int(dict(map(str.split, ipv6.read_text().splitlines()))["Ip6OutNoRoutes"])
    return count


def _watch(folder, command):
    _raise_loopback()
    assert Path("/proc/net/route").read_text().splitlines()[1:] == [], "there is a way out"
    _take_over_look_ups(folder)
    resolver, names = socket.socket(type=socket.SOCK_DGRAM), set()
    resolver.bind(("127.0.0.1", 53))
    threading.Thread(target=_deny_every_name, args=(resolver, names), daemon=True).start()
    subprocess.run(command, check=True)
    attempts = Attempts(sorted(names), _packets_without_route())
    (folder / "attempts.json").write_text(json.dumps(vars(attempts)))


if __name__ == "__main__":
    _watch(Path(sys.argv[1]), sys.argv[2:])
