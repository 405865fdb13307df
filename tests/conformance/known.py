"""The list of known failures."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

PATH = Path(__file__).with_name("known_failures.toml")


def matches(text, patterns):
    return any(fnmatchcase(text, pattern) for pattern in patterns)


@dataclass(frozen=True)
class KnownFailure:
    names: list
    reason: str
    aspects: list | tuple = ("*",)
    dtypes: list | None = None
    pytorch_is_wrong: bool = False

    def covers(self, failure):
        return matches(failure.aspect, self.aspects) and (self.dtypes is None or failure.dtype in self.dtypes)


def load(path=PATH):
    return [KnownFailure(**entry) for entry in tomllib.loads(path.read_text()).get("failure", [])]
