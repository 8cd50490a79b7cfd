"""`linernotes connect`."""

import getpass
import os
from typing import Annotated, Literal

import typer

from api.cli import options
from api.cli.progress import showing_progress
from api.cli.terminal import answered, is_interactive, say, say_json, tell
from api.services.connect import read_server, sign_in
from api.services.index_names import index_names
from api.services.stores import open_store
from api.views.errors import UserError
from api.views.import_report import report_json, report_lines

PASSWORD = "LINERNOTES_SUBSONIC_PASSWORD"


def _password(login: str) -> str:
    """Never an option, which other users of the machine and the shell's history would see."""
    if password := os.environ.get(PASSWORD):
        return password
    if not is_interactive():
        raise UserError(f"Put the password of {login} in {PASSWORD}, or run this on a terminal.")
    return getpass.getpass(f"The password of {login} on the music server: ")


def command(
    kind: Annotated[Literal["subsonic"], typer.Argument(metavar="subsonic")],
    url: Annotated[str, typer.Argument(metavar="URL", help="Such as http://localhost:4533")],
    user: Annotated[str, typer.Option(metavar="NAME", help="Whose library it is.")] = "",
    login: Annotated[
        str, typer.Option(metavar="NAME", help="Their name on the server, if it is another.")
    ] = "",
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    name = user.strip() or login.strip()
    if not name and is_interactive():
        name = answered("The login on the music server:")
    if not name:
        raise UserError("Say whose account it is, with --user NAME.")
    connection = sign_in(open_store(store, tell), url, name, login, _password)
    with showing_progress() as progress:
        opened = open_store(store, progress)
        report = read_server(opened, connection, progress)
        index_names(opened, progress)
    if as_json:
        say_json(report_json(report))
    else:
        say(*report_lines(report))
