"""What an import has to tell, as JSON and as lines."""

from typing import Any

from kg.formats.report import Report


def report_json(report: Report) -> dict[str, Any]:
    fields = vars(report) | {"kept": dict(report.kept), "left_out": dict(report.left_out)}
    return {name: value for name, value in fields.items() if name not in ("played", "labels")}


def report_lines(report: Report) -> list[str]:
    lines = []
    for title, section in report.sections.items():
        lines += [title, *(f"  {line}" for line in section)]
    return lines + report.remarks
