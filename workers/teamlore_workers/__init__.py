"""Everything that writes memories: the pipeline, source readers, extractors and jobs."""
