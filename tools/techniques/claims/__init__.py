"""Reviewing a list of claims against their source."""
