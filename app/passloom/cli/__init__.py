"""The `passloom` command. A command's module is imported only when it runs, so help is instant."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from passloom.cli.arguments import parse
from passloom.files import FileError
from passloom.ir.errors import NodeError, PassloomError


def main(words: Sequence[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if words is None else words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a console that lacks "°" or a name
    try:
        status: int = getattr(import_module(f"passloom.cli.{arguments.module}"), arguments.command)(
            arguments
        )
        return status
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except NodeError as error:
        message = f"{arguments.file}: {error}"
    except (PassloomError, FileError) as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}"
    except KeyboardInterrupt:
        print("passloom: interrupted", file=sys.stderr)
        return 130
    print(f"passloom: {message}", file=sys.stderr)
    return 1
