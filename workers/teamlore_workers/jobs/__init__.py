"""Runs durable jobs: their leases, their stages, and the Celery worker."""
