"""What the pages' forms send. Each needs the operator, and returns to the listener's page."""

import hashlib
import tempfile
from decimal import Decimal
from pathlib import Path

from flask import Blueprint, redirect, render_template, request
from werkzeug.datastructures import FileStorage
from werkzeug.wrappers import Response

from api.services import feedback
from api.services.explain import EXPLAINABLE
from api.services.ingest import import_paths
from api.web.access import require_operator
from api.web.limits import MAX_UPLOAD_BYTES
from api.web.site import href, release_snapshot, site, snapshot
from kg.errors import UserError
from kg.formats.numbers import decimal
from kg.formats.records import Ref
from kg.formats.report import ImportOptions
from kg.names import PLAYLISTS, Role, find, find_exactly
from ontology.namespaces import IRI
from recommender.ratings import ATTRIBUTES

blueprint = Blueprint("forms", __name__, url_prefix="/tell")


@blueprint.before_request
def _admit() -> None:
    if request.endpoint == "forms.upload":
        request.max_content_length = MAX_UPLOAD_BYTES
    require_operator()


def _named(field: str, *roles: Role) -> IRI:
    return find(snapshot(), request.form.get(field, "").strip(), roles)


def _listener() -> IRI:
    return find_exactly(snapshot(), request.form.get("listener", "").strip(), Role.LISTENER)


def _numbers() -> dict[str, Decimal]:
    found = {}
    for name in ATTRIBUTES:
        try:
            value = decimal(request.form.get(name, "").strip() or "-")
        except ValueError:
            raise UserError(f'"{name}" is not a number.') from None
        if value is not None:
            found[name] = value
    return found


def _back_to(listener: IRI, done: str) -> Response:
    return redirect(href(listener, done=done), 303)


@blueprint.post("/rating")
def rating() -> Response:
    listener = _listener()
    feedback.rate(site().store, listener, _named("item", *PLAYLISTS), _numbers())
    return _back_to(listener, "rating")


@blueprint.post("/weights")
def weights() -> Response:
    listener = _listener()
    feedback.set_weights(site().store, listener, _numbers())
    return _back_to(listener, "weights")


@blueprint.post("/tag")
def tag() -> Response:
    listener = _listener()
    feedback.tag(site().store, listener, _named("item", Role.ARTIST), request.form.get("tag", ""))
    return _back_to(listener, "tag")


@blueprint.post("/dismissal")
def dismissal() -> Response:
    listener, undo = _listener(), "undo" in request.form
    feedback.dismiss(site().store, listener, _named("item", *EXPLAINABLE), undo=undo)
    return _back_to(listener, "undo" if undo else "dismissal")


def _scope(files: list[FileStorage]) -> str:
    """Named for their content, so that two uploads' ids meet only if the files are the same."""
    content = hashlib.sha256()
    for file in files:
        while block := file.stream.read(2**20):
            content.update(block)
        file.stream.seek(0)
    return f"upload-{content.hexdigest()[:8]}"


def _saved(files: list[FileStorage], scratch: Path) -> list[Path]:
    paths = []
    for number, file in enumerate(files):
        # A playlist may take its name from its file, so the name is kept, less any folders.
        name = (file.filename or "").replace("\0", "").replace("\\", "/").rpartition("/")[2]
        folder = scratch / str(number)
        folder.mkdir(parents=True)
        paths.append(folder / (name.strip(". ")[-60:] or "file"))
        file.save(paths[-1])
    return paths


@blueprint.post("/upload")
def upload() -> str:
    listener, files = _listener(), request.files.getlist("files")
    options = ImportOptions(
        user=Ref(iri=listener), dry_run="dry_run" in request.form, upload=_scope(files)
    )
    release_snapshot()
    with tempfile.TemporaryDirectory() as scratch:
        paths = _saved(files, Path(scratch))
        try:
            report = import_paths(site().store, paths, options)
        except UserError as error:
            if " --" not in str(error):
                raise
            raise UserError(
                f"{error} Such options are for the command `linernotes import`."
            ) from None
    return render_template("report.html", report=report, listener=listener)
