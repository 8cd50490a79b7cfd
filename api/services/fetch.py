"""Downloads a public data set and imports it."""

import http.client
import tempfile
import urllib.request
from pathlib import Path
from typing import NamedTuple

from api.services.index_names import index_names
from api.services.ingest import import_paths, import_records
from api.services.jobs import Outcome
from api.services.progress import Progress, quiet
from api.views.import_report import report_outcome
from kg.errors import UserError
from kg.formats import hetrec, jamendo
from kg.formats.report import ImportOptions, Report
from kg.sparql_client import user_agent
from kg.store.embedded import Store

MAX_DOWNLOAD_BYTES = 100 * 2**20
_GITHUB = "https://raw.githubusercontent.com"
_JAMENDO = f"{_GITHUB}/jamendo/jamendo-recommendation-sdk/e31d5c8e7874d578bda8c61ae694b07989a2b658"
_MTG = f"{_GITHUB}/MTG/mtg-jamendo-dataset/master/data/splits/split-0"
ADDRESSES = {
    "hetrec": ["https://files.grouplens.org/datasets/hetrec2011/hetrec2011-lastfm-2k.zip"],
    "jamendo": [
        f"{_JAMENDO}/datasets/jamendoalbumreviews.csv",
        *(f"{_MTG}/autotagging_genre-{part}.tsv" for part in ("train", "validation", "test")),
    ],
}
TERMS = {"hetrec": hetrec.TERMS, "jamendo": jamendo.TERMS}
MIRROR_VARIABLE = "LINERNOTES_MIRROR"


class About(NamedTuple):
    title: str
    contents: str


ABOUT = {
    "hetrec": About(
        "HetRec", "The plays, tags and friends of 1,892 Last.fm listeners, up to 2011. Start here."
    ),
    "jamendo": About("Jamendo", "Ratings of albums, with their tracks' genres but no titles."),
}


def require_address(mirror: str | None) -> None:
    if mirror and not mirror.startswith(("http://", "https://")):
        raise UserError("--mirror must start with http:// or https://. For files, use import.")


def fetch_as_job(store: Store, progress: Progress, name: str, mirror: str | None) -> Outcome:
    report = fetch(store, name, mirror, progress)
    index_names(store, progress)
    return report_outcome(report, for_member=False)


def fetch(store: Store, name: str, mirror: str | None = None, progress: Progress = quiet) -> Report:
    """A mirror is the address of a folder that holds files of the same names."""
    require_address(mirror)
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for address in ADDRESSES[name]:
            file = Path(folder, address.rpartition("/")[2])
            _download(f"{mirror.rstrip('/')}/{file.name}" if mirror else address, file, progress)
            files.append(file)
        if name == "jamendo":
            return import_records(store, lambda report: jamendo.join(files, report), progress)
        return import_paths(store, files, ImportOptions(), progress)


def _download(address: str, file: Path, progress: Progress) -> None:
    request = urllib.request.Request(address, headers={"User-Agent": user_agent()})
    try:
        with urllib.request.urlopen(request, timeout=60) as response, file.open("wb") as out:
            while block := response.read(2**18):
                out.write(block)
                progress(f"Downloading {file.name}: {out.tell() / 2**20:.1f} MiB")
                if out.tell() > MAX_DOWNLOAD_BYTES:
                    raise OSError(f"it is over {MAX_DOWNLOAD_BYTES // 2**20} MiB")
            if response.length:
                raise OSError("the connection ended early")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UserError(
            f"Could not download {address} ({getattr(error, 'reason', error)}). "
            "Check the connection, or pass --mirror with another address."
        ) from None
