"""The index on disk: a SQLite catalogue that names immutable segments. `docs/index-format.md` describes both."""
