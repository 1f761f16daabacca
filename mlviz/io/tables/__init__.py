"""Rows and typed columns, whichever format they came in."""
