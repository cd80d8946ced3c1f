"""Batches in the app: the list, the forms and the live grid."""
