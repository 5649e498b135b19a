"""Everything that touches the operating system: watching, git, the cache, workers and settings."""
