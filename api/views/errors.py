"""What a user can put right, as an HTTP status and as one line. Loads nothing heavy."""

from kg.errors import (
    AmbiguousError,
    BusyError,
    Choice,
    DiskError,
    NotFoundError,
    NotTrainedError,
    RemoteError,
    UnclearNameError,
    UserError,
)
from kg.wellformed import NotXmlError

__all__ = [
    "AmbiguousError",
    "Choice",
    "DiskError",
    "NotTrainedError",
    "RemoteError",
    "UnclearNameError",
    "UnwritableError",
    "UserError",
    "one_line_for",
    "status_for",
]


class UnwritableError(UserError):
    """An answer that the format asked for cannot hold."""


_STATUSES = {
    NotFoundError: 404,
    NotTrainedError: 409,
    NotXmlError: 406,
    UnwritableError: 406,
    BusyError: 503,
    DiskError: 503,
    RemoteError: 503,
}


def status_for(error: Exception) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


def one_line_for(error: UserError | UnicodeError | OSError) -> str:
    """The cause and the remedy."""
    if isinstance(error, UnicodeError):
        return f"Text that is not UTF-8 ({error}). Save files as UTF-8, and use a UTF-8 locale."
    if isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return f"{cause}. Check the path, its permissions and the free space."
    return str(error)
