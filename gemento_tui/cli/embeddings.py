"""Asking before the embedding model is downloaded."""

from gemento_tui.cli.output import console
from gemento_tui.cli.setup import ask_to_download
from tools.retrieval.download import plan_download
from tools.retrieval.embeddings import Embeddings


def offer_embeddings(model: Embeddings, *, yes: bool) -> None:
    """Fetch the model if it is missing and the user agrees. Raises if it is then still missing."""
    if download := plan_download(model):
        ask_to_download(download.describe(), "gemento setup --embeddings", yes=yes)
        with console(stderr=True).status("Downloading"):
            download.fetch()
