"""Filling a column of a file: a classifier takes the rows that it is sure of, and a batch the rest."""
