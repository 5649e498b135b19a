"""Measurements of graphd on real code. Run each from the checkout, as `python -m benchmarks.NAME`."""
