"""What releases stored. These files are never remade."""

import gzip
from pathlib import Path

FORMATS = Path(__file__).parent


def unpacked(name, folder):
    (folder / name).write_bytes(gzip.decompress((FORMATS / f"{name}.gz").read_bytes()))
    return folder / name
