"""Asking before the embedding model is downloaded."""

import sys

import click

from core.basics.errors import GementoError, InputError
from gemento_tui.cli.output import console, tell
from tools.retrieval.download import plan_download
from tools.retrieval.embeddings import Embeddings


def offer_embeddings(model: Embeddings, *, yes: bool) -> None:
    """Fetch the model if it is missing and the user agrees. Raises if it is then still missing."""
    if not (download := plan_download(model)):
        return
    tell(download.describe())
    if not yes and not (sys.stdin and sys.stdin.isatty()):
        raise InputError("There is no terminal to ask in, so nothing was downloaded.", "Add --yes to agree.")
    if not yes and not click.confirm("Go ahead?", default=True, err=True):
        raise GementoError("Nothing was downloaded.")
    with console(stderr=True).status("Downloading"):
        download.fetch()
