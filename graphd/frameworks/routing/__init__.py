"""Routes, for every framework: `table` applies the prefixes, and `requests` and `names` look routes up in it."""
