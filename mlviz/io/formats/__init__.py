"""One file for each format. Each turns bytes into a table, a graph or matrices."""
