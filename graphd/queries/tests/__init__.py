"""Which tests may run a change, likeliest first."""
