"""What Celery runs: jobs, source readers, and the extraction of relations."""
