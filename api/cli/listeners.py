"""Commands about one listener's place in the store."""

from typing import Annotated

import typer

from api.cli import options
from api.cli.terminal import agreed, is_interactive, say, say_json, showing_progress, tell
from kg.errors import UserError


def token(
    user: Annotated[
        str | None, typer.Argument(metavar="[USER]", help="A new name, or an exact label or IRI.")
    ] = None,
    operator: Annotated[
        bool, typer.Option("--operator", help="A token that may do anything.")
    ] = False,
    revoke: Annotated[
        bool, typer.Option("--revoke", help="End all such tokens and sign-ins.")
    ] = False,
    new: Annotated[
        bool, typer.Option("--new", help="USER is someone new, however like another's name.")
    ] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Issue or revoke a token with which a player sends a listener's listens."""
    from api.services.accounts import OPERATOR, Tokens
    from api.services.scrobble import listener_token
    from api.services.stores import open_store
    from kg.names import Role, find_exactly

    if operator == bool(user):
        raise UserError("Give either a USER or --operator.")
    if new and (operator or revoke):
        raise UserError("--new adds a listener. Give it with a USER alone.")
    opened = open_store(store, tell)
    secret = listener_token(opened, user, new=new)[1] if user and not revoke else ""
    with opened.read() as snapshot:
        base, tokens = snapshot.base, Tokens(opened.folder)
        if revoke:
            holder = find_exactly(snapshot, user, Role.LISTENER) if user else OPERATOR
            count = tokens.revoke(holder, base)
            say_json({"revoked": count}) if as_json else say(f"Tokens revoked: {count}")
            return
    api = f"{base.removesuffix('id/')}1/"
    addresses = {"navidrome": api, "web_scrobbler": f"{api}submit-listens"} if user else {}
    secret = secret or tokens.issue(OPERATOR, base)
    say_json({"token": secret} | addresses) if as_json else say(secret)
    tell("Only its hash is kept, so this is the one time that it is shown.")
    if user:
        tell(f"In Navidrome, the ListenBrainz base URL is {addresses['navidrome']}")
        tell(f"In Web Scrobbler, the API URL is {addresses['web_scrobbler']}")


def forget(
    user: Annotated[str, typer.Argument(metavar="USER", help="The exact label, or the IRI.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first on a terminal.")] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Remove a listener's facts, results and tokens for good."""
    from api.services import forget as forgetting
    from api.services.stores import open_store

    what = '"{label}" ({listener}): {triples:,} triples and {tokens} tokens'
    if is_interactive() and not (yes or dry_run):
        planned = forgetting.preview(open_store(store, tell), user)
        if not agreed(f"Forget {what.format_map(planned)}? This cannot be undone."):
            raise UserError("Nothing was forgotten.")
        user = str(planned["listener"])
    with showing_progress() as progress:
        opened = open_store(store, progress)
        if dry_run:
            removed = forgetting.preview(opened, user)
        else:
            removed = forgetting.forget(opened, user, progress)
    if as_json:
        say_json(removed | {"dry_run": dry_run})
    elif dry_run:
        say(f"A dry run: nothing changed. It would forget {what.format_map(removed)}.")
    else:
        say(f"Forgot {what.format_map(removed)}.")
