"""The Learn page, and the course that it exports."""
