"""Imports the files that come through the site."""

import hashlib
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

from api.services.ingest import import_paths
from kg.errors import UserError
from kg.formats.records import Ref
from kg.formats.report import ImportOptions, Report
from kg.store.embedded import Store


class Upload(NamedTuple):
    name: str
    """As the browser gave it."""
    content: IO[bytes]


def _scope(files: Sequence[Upload]) -> str:
    """Named for their content, so that two uploads' ids meet only if the files are the same."""
    content = hashlib.sha256()
    for file in files:
        while block := file.content.read(2**20):
            content.update(block)
        file.content.seek(0)
    return f"upload-{content.hexdigest()[:8]}"


def _saved(file: Upload, folder: Path) -> Path:
    """A playlist may take its name from its file, so the name is kept, less any folders."""
    name = file.name.replace("\0", "").replace("\\", "/").rpartition("/")[2]
    folder.mkdir()
    path = folder / (name.strip(". ")[-60:] or "file")
    with path.open("wb") as saved:
        shutil.copyfileobj(file.content, saved)
    return path


def import_uploads(
    store: Store, listener: str, files: Sequence[Upload], *, dry_run: bool
) -> Report:
    options = ImportOptions(user=Ref(iri=listener), dry_run=dry_run, upload=_scope(files))
    with tempfile.TemporaryDirectory() as scratch:
        paths = [_saved(file, Path(scratch, str(number))) for number, file in enumerate(files)]
        try:
            return import_paths(store, paths, options)
        except UserError as error:
            if " --" not in str(error):
                raise
            raise UserError(
                f"{error} Such options are for the command `linernotes import`."
            ) from None
