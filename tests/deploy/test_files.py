"""What the deployment files promise, as far as it can be read without Docker or systemd."""

import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from teamlore_core.locations import DEFAULT_PORT
from teamlore_core.settings import Settings, variable_for
from tests.deploy.composed import COMPOSE, DEPLOY, SERVICES, interpolated

ROOT = DEPLOY.parent
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
ROLES = {name: service for name, service in SERVICES.items() if "build" in service}


def assignments(text):
    return dict(re.findall(r"^([\w.]+)=(.*)$", text, re.MULTILINE))


def test_the_image_runs_as_a_user_who_owns_only_its_volumes():
    last_stage = DOCKERFILE.rpartition("\nFROM ")[2]
    assert re.findall(r"^USER (\d+)", last_stage, re.MULTILINE) == ["10001"]
    owned = re.search(r"install -d -o teamlore .* 700 (.*)", last_stage)[1].split()
    for role in ROLES.values():
        writable = [volume for volume in role["volumes"] if not volume.endswith(":ro")]
        assert [volume.split(":")[1] for volume in writable] == owned
        assert role["read_only"] and role["cap_drop"] == ["ALL"] and "user" not in role
    for variable in ("HF_HOME", "TEAMLORE_CACHE_DIR", "TEAMLORE_BACKUP_DIR"):
        assert re.search(rf"{variable}=(\S+)", last_stage)[1].startswith(tuple(owned))


def test_each_role_sees_the_stores_disk_at_the_path_that_neo4j_reports():
    path = SERVICES["neo4j"]["environment"]["NEO4J_server_directories_data"]
    assert SERVICES["neo4j"]["volumes"] == [f"neo4j:{path}"]
    assert all(f"neo4j:{path}:ro" in role["volumes"] for role in ROLES.values())


def test_the_image_installs_what_make_does():
    uv = re.search(r"UV_VERSION := (\S+)", (ROOT / "Makefile").read_text())[1]
    assert f"uv=={uv} " in DOCKERFILE
    assert "--torch-backend cpu --constraints constraints.txt" in DOCKERFILE


def test_the_builder_gets_the_wheels_sources_and_no_password():
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[:1] != "#"]
    admitted = tuple(rule[1:] for rule in rules if rule.startswith("!"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    for needed in (*packages, project["project"]["readme"], "api/browser", "hatch_build.py"):
        assert needed.startswith(admitted)
    assert rules[0] == "*" and not "deploy/.env".startswith(admitted)


def test_only_the_api_is_published_and_only_on_loopback():
    published = {name: each["ports"] for name, each in SERVICES.items() if "ports" in each}
    assert list(published) == ["api"]
    for env_file in ({}, assignments((DEPLOY / ".env.example").read_text())):
        ports = [interpolated(port, env_file) for port in published["api"]]
        assert ports == [f"127.0.0.1:{DEFAULT_PORT}:{DEFAULT_PORT}"]
    assert SERVICES["neo4j"]["networks"] == SERVICES["redis"]["networks"] == ["store"]
    assert COMPOSE["networks"]["store"]["internal"]


@pytest.mark.parametrize("password", ["NEO4J_PASSWORD", "REDIS_PASSWORD"])
def test_no_password_has_a_default(password):
    uses = re.findall(rf"\$\{{?{password}(..)", (DEPLOY / "compose.yaml").read_text())
    assert set(uses) == {":?"}
    assert assignments((DEPLOY / ".env.example").read_text())[password] == ""


def test_the_official_neo4j_is_set_up_like_the_embedded_one(server):
    pom = (DEPLOY / "teamlore_deploy/neo4j-pom.xml").read_text()
    version = re.findall(r"<version>(.+?)</version>", pom)[-1]
    assert SERVICES["neo4j"]["image"] == f"neo4j:{version}-community"

    embedded = assignments((server.data / "neo4j/conf/neo4j.conf").read_text())
    del embedded["server.bolt.listen_address"]
    official = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): interpolated(value, {})
        for name, value in SERVICES["neo4j"]["environment"].items()
        if name != "NEO4J_AUTH"
    }
    assert embedded.items() <= official.items()


def test_the_files_name_only_settings_that_exist():
    known = {*map(variable_for, Settings.__struct_fields__), "TEAMLORE_DATA"}
    for name in ("Dockerfile", "compose.yaml", ".env.example", "teamlore.service"):
        assert set(re.findall(r"TEAMLORE_\w+", (DEPLOY / name).read_text())) <= known


def test_the_unit_confines_the_server_and_leaves_it_what_it_needs():
    text = (DEPLOY / "teamlore.service").read_text()
    unit = assignments(text)
    assert shlex.split(unit["ExecStart"])[1:] == ["serve"]
    assert (unit["User"], unit["CapabilityBoundingSet"]) == ("teamlore", "")
    assert (unit["ProtectSystem"], unit["NoNewPrivileges"]) == ("strict", "yes")
    assert unit["StandardOutput"] == "null", "the greeting holds a sign-in link"

    assert f"TEAMLORE_DATA=/var/lib/{unit['StateDirectory']}\n" in text
    assert f"TEAMLORE_CACHE_DIR=/var/cache/{unit['CacheDirectory']}\n" in text
    assert not {"MemoryDenyWriteExecute", "ProcSubset", "DynamicUser"} & set(unit)
    assert unit["KillMode"] == "mixed", "the children must be stopped in order"


@pytest.mark.parametrize(
    ("pythons", "machine", "said"),
    [
        ({"python3": 14}, "arm64", "venv by python3\n"),
        ({"python3": 15, "python3.13": 13}, "arm64", "venv by python3.13\n"),
        ({"python3": 15}, "arm64", "3.11 to 3.14"),
        ({"python3": 10}, "arm64", "3.11 to 3.14"),
        ({"python3": 12}, "x86_64", "Apple silicon"),
    ],
)
def test_make_picks_a_python_that_can_run_the_server(tmp_path, pythons, machine, said):
    for name, minor in pythons.items():
        (tmp_path / name).write_text(
            f"#!{sys.executable} -S\nimport platform, sys\n"
            f"if sys.argv[1] == '-m': sys.exit('venv by {name}')\n"
            f"sys.version_info = (3, {minor}, 0)\n"
            f"platform.system, platform.machine = lambda: 'Darwin', lambda: '{machine}'\n"
            "exec(sys.argv[2])"
        )
        (tmp_path / name).chmod(0o755)
    make = [shutil.which("make"), "--file", ROOT / "Makefile", ".venv/bin/uv"]
    done = subprocess.run(
        make, cwd=tmp_path, env={"PATH": tmp_path}, capture_output=True, text=True
    )
    assert said in done.stderr and ("venv by" in done.stderr) == ("venv by" in said)
