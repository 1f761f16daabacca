"""Looking at a dataset: its columns, its regions, a selection of its nodes, and what sets that apart."""
