"""What is on this machine: git, the spool, documents, the code map and archives."""
