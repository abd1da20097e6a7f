"""Whether an agent is given the note that matters, or nothing: `python -m bench.guidance`."""
