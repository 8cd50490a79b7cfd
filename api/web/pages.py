"""The explanation browser's pages."""

from flask import Blueprint, render_template, request

from api.views.pages import Page, home_page, like_page, search_page, why_page
from api.web.site import snapshot

blueprint = Blueprint("pages", __name__)


def rendered(page: Page) -> str:
    return render_template(page.template, **page.values)


@blueprint.get("/")
def home() -> str:
    return rendered(home_page(snapshot()))


@blueprint.get("/search")
def search() -> str:
    return rendered(search_page(snapshot(), request.args.get("q", "")[:200]))


@blueprint.get("/like")
def like() -> str:
    return rendered(like_page(snapshot(), request.args.getlist("artist")))


@blueprint.get("/why")
def why() -> str:
    item, listener = request.args.get("item", "").strip(), request.args.get("listener")
    return rendered(why_page(snapshot(), item, listener, request.args.getlist("artist")))
