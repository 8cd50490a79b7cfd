"""Files that come through the site."""

from flask import Blueprint, render_template, request

from api.services.find import find_exact_listener
from api.services.limits import MAX_UPLOAD_BYTES
from api.services.upload import Upload, import_uploads
from api.web.access import require_owner, require_writer
from api.web.site import release_snapshot, site, snapshot

blueprint = Blueprint("uploads", __name__)


@blueprint.post("/tell/upload")
def receive() -> str:
    request.max_content_length = MAX_UPLOAD_BYTES
    require_writer()
    listener = find_exact_listener(snapshot(), request.form.get("listener", "").strip())
    require_owner(listener)
    files = [Upload(file.filename or "", file.stream) for file in request.files.getlist("files")]
    release_snapshot()
    report = import_uploads(site().store, listener, files, dry_run="dry_run" in request.form)
    return render_template("report.html", report=report, listener=listener)
