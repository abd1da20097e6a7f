from teamlore_workers.backend import Backend


def take_if_due(backend: Backend) -> None:
    pass
