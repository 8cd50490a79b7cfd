"""The errors that a user can put right."""


class UserError(Exception):
    """Its message is one line that names the cause and the remedy."""


class NotFoundError(UserError):
    """A name or an IRI that the store does not know."""


class AmbiguousError(UserError):
    """A name that several things have."""

    def __init__(self, message: str, candidates: list[str]) -> None:
        super().__init__(message)
        self.candidates = candidates


class NotTrainedError(UserError):
    """Something that needs a model which the store does not have."""


class BusyError(UserError):
    """Another writer holds the store."""

    def __init__(self, holder: str) -> None:
        super().__init__(f"The store is held by {holder or 'a writer'}. Try again when it is done.")
        self.holder = holder


class DiskError(UserError):
    """The store's files cannot be written, most likely because the disk is full."""


class RemoteError(UserError):
    """Another server failed, or could not be reached."""
