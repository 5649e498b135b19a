"""Receipts, their scope and the label. Knows paths and names only."""
