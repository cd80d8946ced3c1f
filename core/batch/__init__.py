"""Batches: tasks x recipes x models x repeats, where each trial is an ordinary session."""
