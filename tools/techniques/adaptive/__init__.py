"""Sampling until one answer is far enough ahead, and the votes that other techniques share."""
