"""The update rules of the tabular course, one to a file."""
