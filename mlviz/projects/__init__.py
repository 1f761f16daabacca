"""A project: the data, every edit, the settings and the pinned runs, in one file. See docs/projects.md."""
