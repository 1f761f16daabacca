"""A method that has learned, kept in a file, and applied to new rows. See docs/models.md."""
