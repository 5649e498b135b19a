"""The index and name resolution. No I/O, no clock, and no language by name."""
