"""Rows and columns of text, whichever format they came in."""
