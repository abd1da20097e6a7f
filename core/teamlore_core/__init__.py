"""What the server and the client share: models, errors, limits and text rules. No I/O."""

__version__ = "0.2.0"
