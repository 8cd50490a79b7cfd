"""Puts the web application together."""

from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Response, current_app, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from api.views.explained_lists import simulation_notice
from api.web import (
    access,
    credentials,
    dataset,
    figures,
    forms,
    json_api,
    listenbrainz,
    pages,
    resources,
    signing,
    sparql,
)
from api.web.negotiation import HTML, RDF_FORMATS
from api.web.site import Site, href, public_root, quoted, release_snapshot, snapshot
from kg.errors import BusyError, DiskError, NotFoundError, NotTrainedError, RemoteError, UserError
from kg.extraction.activity import rating_of
from kg.names import label_of
from kg.results.model import FALLBACKS, METHODS
from kg.wellformed import NotXmlError
from ontology.namespaces import IRI, shorten
from recommender.ratings import ATTRIBUTES

MAX_FORM_BYTES = 1_000_000
RETRY_SECONDS = 60
_STATUSES = {
    NotFoundError: 404,
    NotTrainedError: 409,
    NotXmlError: 406,
    BusyError: 503,
    DiskError: 503,
    RemoteError: 503,
}


def create_app(site: Site) -> Flask:
    app = Flask(__name__)
    app.extensions["site"] = site
    app.config["MAX_CONTENT_LENGTH"] = MAX_FORM_BYTES
    app.json.sort_keys = False  # type: ignore[attr-defined]
    routes = signing, sparql, dataset, resources, pages, forms, json_api, listenbrainz
    for module in access, *routes:
        app.register_blueprint(module.blueprint)
    app.teardown_request(release_snapshot)
    app.register_error_handler(HTTPException, _error)
    app.register_error_handler(UserError, _error)
    app.register_error_handler(OSError, _disk_error)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.tests["iri"] = lambda value: isinstance(value, IRI)
    app.jinja_env.filters.update(
        label=_label,
        quoted=quoted,
        shared_by=lambda reason, shown: shown.words.shared(reason),
    )
    app.jinja_env.globals.update(
        href=href,
        rating_of=lambda listener, item: rating_of(snapshot(), listener, item) if listener else {},
        label=_label,
        shorten=shorten,
        is_behind=site.store.is_behind,
        base=lambda: snapshot().base,
        notice=lambda: simulation_notice(snapshot()) if access.may_read() else None,
        signed_in=credentials.signed_in,
        form_key=credentials.form_key,
        waterfall=figures.waterfall,
        ATTRIBUTES=ATTRIBUTES,
        FALLBACKS=FALLBACKS,
        METHODS=METHODS,
        RDF_FORMATS=RDF_FORMATS,
    )
    inner = app.wsgi_app

    def under_prefix(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        """The path prefix is that of the store's base. A proxy may pass it on or strip it."""
        prefix = urlsplit(public_root(site.store.pointer().base)).path.rstrip("/")
        if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
        environ["SCRIPT_NAME"] = prefix
        return inner(environ, start)

    app.wsgi_app = under_prefix  # type: ignore[assignment]
    return app


def _label(iri: str) -> str:
    return label_of(snapshot(), iri)


def _disk_error(error: OSError) -> Response:
    current_app.logger.error("The store cannot be written: %s", error)
    return _error(DiskError("The server's disk is full or failing, and nothing was saved."))


def _error(error: Exception) -> Response:
    """One shape for programs, a page for a browser, and plain text for SPARQL clients."""
    headers: list[tuple[str, str]] = []
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
        headers = [pair for pair in error.get_headers() if pair[0] != "Content-Type"]
    else:
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
        message = str(error)
        if status == 503:
            headers = [("Retry-After", str(RETRY_SECONDS))]
        if isinstance(error, RemoteError):
            current_app.logger.error(message)
            message = "The remote store cannot be reached. Try again soon."
    if request.path.startswith("/1/"):
        response = jsonify(code=status, error=message)
    elif request.path.startswith("/api/"):
        response = jsonify(error={"status": status, "message": message})
    elif HTML in request.accept_mimetypes.values():
        candidates = getattr(error, "candidates", [])
        page = render_template("error.html", status=status, message=message, candidates=candidates)
        response = make_response(page)
    else:
        response = Response(f"{message}\n", mimetype="text/plain")
    response.status_code = status
    response.headers.extend(headers)
    response.vary.add("Accept")
    return response
