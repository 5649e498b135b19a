"""Answers as text for people and agents. A renderer sees the answer and nothing else."""
