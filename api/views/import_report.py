"""What an import has to tell, as JSON and as lines."""

from collections import Counter
from dataclasses import replace
from typing import Any

from api.views.plurals import noun_for
from kg.formats.report import Report


def report_json(report: Report) -> dict[str, Any]:
    fields = vars(report) | {"kept": dict(report.kept), "left_out": dict(report.left_out)}
    return {name: value for name, value in fields.items() if name not in ("played", "labels")}


def report_sections(report: Report) -> dict[str, list[str]]:
    """In words that fit a count of one. What is left out is a whole phrase, so "1 of the ..."."""
    kept = {noun_for(count, what): count for what, count in report.kept.items()}
    left_out = {
        f"of the {what}" if count == 1 else what: count for what, count in report.left_out.items()
    }
    return replace(report, kept=Counter(kept), left_out=Counter(left_out)).sections


def report_lines(report: Report) -> list[str]:
    lines = []
    for title, section in report_sections(report).items():
        lines += [title, *(f"  {line}" for line in section)]
    return lines + report.remarks
