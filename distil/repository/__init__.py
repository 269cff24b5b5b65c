"""Two-tier reading of files on disk: a skeleton to orient by, then exact lines."""
