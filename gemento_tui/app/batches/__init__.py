"""Batches in the app: the list, the forms and the live grid."""

from gemento_tui.app.batches.listing import BatchesScreen

__all__ = ["BatchesScreen"]
