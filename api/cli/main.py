"""The `linernotes` command. Commands import their workflows late, so that help is quick."""

import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from api.cli import (
    bringing,
    evaluating,
    history,
    inspecting,
    listeners,
    options,
    recommending,
    serving,
)
from api.cli.terminal import tell
from kg.errors import UserError

app = typer.Typer(
    help="Music recommendations that explain themselves, on an open knowledge graph.\n\n"
    "Start with `linernotes demo`.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
COMMANDS: dict[str, Callable[..., None]] = {
    "demo": serving.demo,
    "fetch": bringing.fetch,
    "import": bringing.import_,
    "train": recommending.train,
    "recommend": recommending.recommend,
    "predict": recommending.predict,
    "compose": recommending.compose,
    "evaluate": evaluating.evaluate,
    "tune": evaluating.tune,
    "enrich": bringing.enrich,
    "serve": serving.serve,
    "rebase": serving.rebase,
    "query": inspecting.query,
    "status": inspecting.status,
    "check": inspecting.check,
    "export": inspecting.export,
    "log": history.log,
    "undo": history.undo,
    "token": listeners.token,
    "forget": listeners.forget,
}
for name, command in COMMANDS.items():
    app.command(name, cls=options.StrictCommand)(command)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(f"linernotes {metadata.version('linernotes')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run(arguments: list[str]) -> int:
    """A mistake ends in one line that names the cause and the remedy, never in a traceback."""
    try:
        "".join(arguments).encode()
        status = app(arguments, prog_name="linernotes", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        tell(f"{error.format_message().rstrip('.')}. See --help.")
        return 2
    except UserError as error:
        tell(str(error))
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except UnicodeError as error:
        tell(f"Text that is not UTF-8 ({error}). Save files as UTF-8, and use a UTF-8 locale.")
        return 1
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        tell(f"{cause}. Check the path, its permissions and the free space.")
        return 1
    return status if isinstance(status, int) else 0


def main() -> None:
    # Imports and runs hold millions of small tuples, which the usual setting keeps rescanning.
    gc.set_threshold(100_000, 20, 100)
    sys.exit(run(sys.argv[1:]))
