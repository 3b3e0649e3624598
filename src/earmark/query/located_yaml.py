"""Reads YAML so that every key and value remembers its line, and a mistake can be reported with its place."""

from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from earmark.errors import QueryError
from earmark.user_files import read_file

MAX_BYTES = 1 << 20
# Aliases are counted each time that they are used, so a small file cannot stand for a huge one.
_MOST_NODES = 300_000
_DEEPEST = 30


@dataclass(frozen=True)
class Part:
    """A part of a document. Each accessor raises a `QueryError` with the place if the part is of another kind."""

    path: Path
    node: yaml.Node

    def error(self, cause: str) -> QueryError:
        return QueryError(f"{self.path}:{_line(self.node.start_mark)}: {cause}")

    def mapping(self, required: Collection[str] = (), optional: Collection[str] | None = None) -> dict[str, Part]:
        """With `optional`, no other key may be there. A key with nothing after it counts as left out."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error(f"expected `{next(iter(required), 'name')}: ...` here")
        parts: dict[str, Part] = {}
        for key, value in ((Part(self.path, key), Part(self.path, value)) for key, value in self.node.value):
            name = key.text()
            if name in parts:
                raise key.error(f"{name!r} is given twice; join the two, or rename one")
            if optional is not None and name not in (known := [*required, *optional]):
                near = get_close_matches(name.lower(), known, 1) or known
                raise key.error(f"{name!r} is not a key here; use {', '.join(near)}")
            parts[name] = value
        parts = {name: part for name, part in parts.items() if not part.node.tag.endswith(":null")}
        if missing := [name for name in required if name not in parts]:
            raise self.error(f"`{missing[0]}:` is missing or empty here")
        return parts

    def items(self) -> list[Part]:
        if not isinstance(self.node, yaml.SequenceNode) or not self.node.value:
            raise self.error("expected a list here, with `- ` before each item")
        return [Part(self.path, node) for node in self.node.value]

    @property
    def is_text(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    def text(self) -> str:
        """As it is written: `on` and `12` are words here."""
        if not self.is_text:
            raise self.error("expected text here; put it in quotes if it starts with [ or { or holds a colon")
        return str(self.node.value)

    def value(self) -> Any:
        try:
            return yaml.SafeLoader("").construct_document(self.node)
        except (yaml.YAMLError, ValueError) as error:
            raise self.error("this value cannot be read; put it in quotes") from error


def _line(mark: Any) -> int:
    return int(mark.line) + 1


def read_yaml(path: Path) -> Part:
    data = read_file(path, MAX_BYTES)
    try:
        # The parser's time grows with the square of the depth, so that is checked as it goes.
        depth = 0
        for event in yaml.parse(data, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST:
                raise QueryError(f"{path}:{_line(event.start_mark)}: nested more than {_DEEPEST} deep; flatten it")
        root = yaml.compose(data, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = _line(error.problem_mark)
        raise QueryError(f"{path}:{line}: not valid YAML: {error.problem}; check quotes and indentation") from error
    except yaml.YAMLError as error:
        raise QueryError(f"{path}: not UTF-8 text; save it as plain text in UTF-8") from error
    if root is None:
        raise QueryError(f"{path}: the file is empty; see docs/grammars.md")
    waiting, count = [(root, 0)], 0
    while waiting:
        node, depth = waiting.pop()
        if (count := count + 1) > _MOST_NODES or depth > _DEEPEST:
            raise Part(path, node).error("its aliases make the file too large or too deep; write it out")
        if isinstance(node, yaml.CollectionNode):
            inner = node.value if isinstance(node, yaml.SequenceNode) else [value for _, value in node.value]
            waiting += [(child, depth + 1) for child in inner]
    return Part(path, root)
