"""The errors that a user can cause or mend. Each message is one line: subject, cause, next step."""


class EarmarkError(Exception):
    """The base of every error that Earmark raises on purpose."""


class MediaError(EarmarkError):
    """A file gives no sound."""


class NotMediaError(MediaError):
    """A file is a document, a picture or a playlist, and not a recording."""


class ModelError(EarmarkError):
    """The acoustic model cannot be fetched, read or built."""


class ClusterError(EarmarkError):
    """A cluster cannot be reached, or cannot do the work."""


class QueryError(EarmarkError):
    """A term cannot be searched for."""


class StoreError(EarmarkError):
    """The index cannot be read or written."""


class ReadOnlyError(StoreError):
    """There are files to index, and the index can only be searched."""
