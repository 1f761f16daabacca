"""What the columns of a table, the attributes of a graph or some matrices are: links, labels, features or names."""
