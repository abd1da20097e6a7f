import shutil
import signal
import sys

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
