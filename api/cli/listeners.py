"""Commands about one listener's place in the store."""

from typing import Annotated

import typer

from api.cli import options
from api.cli.terminal import say, say_json, showing_progress, tell
from kg.errors import UserError


def token(
    user: Annotated[str | None, typer.Argument(metavar="[USER]", help="New or known.")] = None,
    operator: Annotated[
        bool, typer.Option("--operator", help="A token that may do anything.")
    ] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Revoke all such tokens.")] = False,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Issue or revoke a token with which a player sends a listener's listens."""
    from api.workflows.scrobbling import listener_token
    from api.workflows.stores import open_store
    from api.workflows.tokens import OPERATOR, Tokens
    from kg.names import Role, find

    if operator == bool(user):
        raise UserError("Give either a USER or --operator.")
    opened = open_store(store, tell)
    secret = listener_token(opened, user)[1] if user and not revoke else ""
    with opened.read() as snapshot:
        base, tokens = snapshot.base, Tokens(opened.folder)
        if revoke:
            count = tokens.revoke(find(snapshot, user, [Role.LISTENER]) if user else OPERATOR, base)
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
    user: Annotated[str, typer.Argument(metavar="USER")],
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Remove a listener's facts, results and tokens for good."""
    from api.workflows import forgetting
    from api.workflows.stores import open_store

    with showing_progress() as progress:
        removed = forgetting.forget(open_store(store, progress), user, progress)
    if as_json:
        say_json(removed)
    else:
        say("Forgot {listener}: {triples:,} triples and {tokens} tokens.".format_map(removed))
