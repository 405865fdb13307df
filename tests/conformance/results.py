"""A file of whole entries' results, so that the table can come from several runs."""

import json
from dataclasses import asdict

from .runner import Failure, Report


def append(path, name, report):
    line = {"name": name, "compared": report.compared, "failures": [asdict(each) for each in report.failures]}
    with path.open("a") as file:
        print(json.dumps(line), file=file)


def load(path):
    """Each entry's latest report."""
    lines = map(json.loads, path.read_text().splitlines())
    return {line["name"]: Report(line["compared"], [Failure(**each) for each in line["failures"]]) for line in lines}
