import shutil
import signal
import sys

import pytest

from teamlore_core.errors import Misconfigured
from teamlore_deploy.data_folder import DataFolder
from teamlore_deploy.supervisor import Child, Supervisor

TALKATIVE = """
import os, time
os.write(1, b"x" * 21 * 2**20)
while os.fstat(1).st_size:
    time.sleep(0.01)
os.write(1, b"still here")
time.sleep(60)
"""


def test_a_running_childs_log_is_rotated(tmp_path):
    folder = DataFolder(tmp_path)
    log = folder.logs / "talker.log"
    with folder.claimed():
        supervisor = Supervisor(folder, print)
        supervisor.start(Child("talker", [sys.executable, "-c", TALKATIVE]))
        supervisor.watch_until(lambda: 0 < log.stat().st_size < 100)
        supervisor.stop()
    assert log.read_text() == "still here"
    assert log.with_suffix(".log.1").stat().st_size > 20 * 2**20


def test_a_copy_of_a_data_folder_does_not_stop_the_originals_children(tmp_path):
    folder, child = DataFolder(tmp_path / "live"), Child("sleeper", ["sleep", "60"])
    with folder.claimed():
        Supervisor(folder, print).start(child)
        copy = DataFolder(shutil.copytree(folder.path, tmp_path / "copy"))
        Supervisor(copy, print).stop_leftovers()
        assert child.process.poll() is None
        Supervisor(folder, print).stop_leftovers()
    assert child.process.wait(60) == -signal.SIGTERM


def test_a_task_speaks_to_the_user_and_its_libraries_to_the_log(tmp_path, capfd):
    script = r"import sys; print('Backed up'); sys.exit('Loading: 50%\nNo')"
    folder = DataFolder(tmp_path)
    task = Child("set-up", [sys.executable, "-c", script], is_task=True)
    with folder.claimed():
        supervisor = Supervisor(folder, print)
        supervisor.start(task)
        with pytest.raises(Misconfigured, match=r"The set-up failed: No \(see .*set-up\.log"):
            supervisor.wait_for(task)
    assert capfd.readouterr() == ("", "Backed up\n")
    assert "Loading: 50%" in (folder.logs / "set-up.log").read_text()


def test_a_failed_task_whose_log_is_gone_does_not_end_the_server(tmp_path):
    folder, said = DataFolder(tmp_path), []
    script = "import os, sys; os.remove(sys.argv[1]); sys.exit(1)"
    command = [sys.executable, "-c", script, str(folder.logs / "fetcher.log")]
    with folder.claimed():
        supervisor = Supervisor(folder, said.append)
        supervisor.start(Child("fetcher", command, is_task=True))
        supervisor.watch_until(lambda: said, starting=False)
    assert said[0].startswith("The fetcher failed")
