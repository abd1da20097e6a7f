"""The check, replayed over real histories: `python -m bench.replay`."""
