"""The user's files and folders as documents."""

from tools.documents.loading import load_documents

__all__ = ["load_documents"]
