"""Which commit of a model is run. A name on the hub can come to mean other weights."""

from pathlib import Path

PINNED = {
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}

_CONFIG = "config.json"


def revision_of(name: str) -> str | None:
    """Return the pinned commit, else the one that is cached here, else the hub's latest.

    A folder has none, and neither has a model that cannot be found: loading it says why.
    """
    if Path(name).is_dir():
        return None
    if name in PINNED:
        return PINNED[name]
    from huggingface_hub import hf_hub_download

    repository = name if "/" in name else f"sentence-transformers/{name}"
    for is_cached in (True, False):
        try:
            # The cache keeps a commit's files in a folder named for it.
            file = hf_hub_download(repository, _CONFIG, local_files_only=is_cached)
        except Exception:  # Of many kinds, from the disk, the hub and its HTTP library.
            continue
        return Path(file).parent.name
    return None
