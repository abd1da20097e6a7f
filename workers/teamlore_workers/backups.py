from teamlore_graph.archives.schedule import latest
from teamlore_workers.backend import Backend

__all__ = ["latest", "take_if_due"]


def take_if_due(backend: Backend) -> None:
    pass
