"""`passloom pack`."""

from argparse import Namespace
from pathlib import Path

from passloom.cli.graphs import graph_of
from passloom.document.gathering import save_with_assets


def pack(arguments: Namespace) -> int:
    document = graph_of(arguments).document
    name = Path(arguments.file).stem.replace("#", "") + ".json"
    for file, _ in save_with_assets(document, Path(arguments.folder, name)):
        print("wrote", file)
    return 0
