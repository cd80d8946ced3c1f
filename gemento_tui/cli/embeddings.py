"""Asking before a download, and fetching the embedding model."""

import signal
import sys

import click

from core.basics.errors import GementoError, InputError
from gemento_tui.cli.output import console, tell
from tools.retrieval.download import plan_download
from tools.retrieval.embeddings import Embeddings


def offer_embeddings(model: Embeddings, *, yes: bool) -> None:
    """Fetch the model if it is missing and the user agrees. Raises if it is then still missing."""
    if download := plan_download(model):
        ask_to_download(download.describe(), "gemento setup --embeddings", yes=yes)
        with console(stderr=True).status("Downloading"):
            download.fetch()


def ask_to_download(what: str, command: str, *, yes: bool) -> None:
    """Raises unless the user agrees. `command` would get the same later."""
    tell(what)
    if not yes and not (sys.stdin and sys.stdin.isatty()):
        raise InputError("With no terminal to ask in, nothing was downloaded.", f"Run `{command} --yes`.")
    # asyncio's Ctrl-C handler only cancels the task, which would not end a blocking read.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if not (yes or click.confirm("Go ahead?", default=True, err=True)):
            raise GementoError("Nothing was downloaded.", f"Run `{command}` later.")
    finally:
        signal.signal(signal.SIGINT, handler)
