"""The words that monet knows by heart, from grammar.toml and qualities.toml."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from monet.styles.words.spelling import words_of

FORMS = ("states", "wishes", "faults", "nouns")


@dataclass(frozen=True)
class Quality:
    """qualities.toml explains the fields."""

    name: str
    moves: dict[str, float] = field(default_factory=dict)
    look: str = ""
    light: float = 0
    colour: float = 0
    apart: float = 0
    hue: float | None = None
    subject: str = ""
    """For the name of a colour, the things of that colour."""


@dataclass(frozen=True)
class Subject:
    """grammar.toml explains the fields."""

    name: str
    bands: dict[str, float] = field(default_factory=dict)
    hue: float = 0
    zone: str = ""
    object: bool = False


@dataclass(frozen=True)
class Sense:
    """What a phrase means: a role in the grammar, or "quality", "subject", "degree" or a refusal."""

    role: str
    name: str = ""
    form: str = ""


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _phrases() -> Iterator[tuple[str, Sense]]:
    lists = [(text, Sense(role)) for role, text in (_GRAMMAR["roles"] | _GRAMMAR["refusals"]).items()]
    lists += [(text, Sense("degree", size)) for size, text in _GRAMMAR["degrees"].items()]
    lists += [(table["words"], Sense("subject", name)) for name, table in _GRAMMAR["subjects"].items()]
    for name, table in _QUALITIES.items():
        lists += [(table[form], Sense("quality", name, form)) for form in FORMS if form in table]
    for text, sense in lists:
        for phrase in text.split(","):
            yield " ".join(words_of(phrase.strip())), sense


def _without(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in keys}


_GRAMMAR, _QUALITIES = _read("grammar.toml"), _read("qualities.toml")

QUALITIES = {name: Quality(name, **_without(table, *FORMS)) for name, table in _QUALITIES.items()}
SUBJECTS = {name: Subject(name, **_without(table, "words")) for name, table in _GRAMMAR["subjects"].items()}
PHRASES = dict(_phrases())
