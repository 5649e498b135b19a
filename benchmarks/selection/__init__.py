"""Scores `affected_tests` against what a pytest suite really executes."""
