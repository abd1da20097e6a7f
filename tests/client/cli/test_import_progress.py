from types import SimpleNamespace

from teamlore.cli.commands.importing import run_jobs
from teamlore_core.models.jobs import Progress


def test_an_import_says_once_why_its_job_waits(capsys):
    def wait(job_id, on_progress):
        for error in (None, "The embedding API answered 429.", "The embedding API answered 429."):
            on_progress(SimpleNamespace(state="pending", error=error, progress=Progress()))
        return SimpleNamespace(state="completed")

    receipt = SimpleNamespace(job_id="j")
    run_jobs(SimpleNamespace(wait=wait), lambda *_, **__: receipt, [{"content": "a"}], None)
    assert capsys.readouterr().err == "Waiting: The embedding API answered 429.\n"
