"""The API's Python client, and how it finds its server."""
