"""The soak: many clients edit and query one repository while its daemon is killed. See docs/reliability.md."""
