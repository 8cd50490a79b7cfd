"""Members' pages as they were last made, for as long as nothing that they show has changed."""

from collections.abc import Callable

from flask import request

from api.services.mixes import this_week
from api.services.shelf import Need, Shelf
from api.services.stores import libraries_of
from api.web.banners import has_banner
from api.web.credentials import asker, form_key, signed_in
from api.web.site import site, snapshot

MOST_PAGES = 500
"""At about 40 kB each."""


def kept_page(iri: str, make: Callable[[], str | None]) -> str | None:
    """Each reader and each session has its own, and all go with the state of the store."""
    facts = snapshot()
    if not facts.member(iri) or has_banner():
        return make()
    pages: dict[object, str | None] = facts.once("pages", dict)
    shelf = Shelf(facts, libraries_of(site().store), iri, Need.ANYHOW)
    libraries = tuple(library.id for library in shelf.libraries)
    key = asker(), signed_in(), form_key(), request.url, this_week(), libraries
    if (page := pages.get(key)) is None:
        if len(pages) >= MOST_PAGES:
            pages.clear()
        page = pages[key] = make()
    return page
