"""Durable jobs: taking them in, running them, and the Celery worker that does."""
