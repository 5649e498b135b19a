"""The answers that graphd gives, as plain functions of a graph."""
