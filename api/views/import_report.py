"""What an import has to tell, as JSON and as lines."""

from typing import Any

from api.views.plurals import counted, noun_for
from kg.formats.report import Report

_LISTED = 12


def report_json(report: Report) -> dict[str, Any]:
    fields = vars(report) | {"kept": dict(report.kept), "left_out": dict(report.left_out)}
    return {name: value for name, value in fields.items() if name not in ("played", "labels")}


def _first(lines: list[str], what: str) -> list[str]:
    if len(lines) <= _LISTED + 1:
        return lines
    return [*lines[:_LISTED], f"and {len(lines) - _LISTED:,} more {what}"]


def report_sections(report: Report) -> dict[str, list[str]]:
    """What is left out is a whole phrase, so a count of one reads "1 of the ..."."""
    sections = {
        title: _first(
            [f"{name}: {what}" for name, what in files.items()], "files (--json lists them all)"
        )
        for title, files in (("Read", report.recognised), ("Not read", report.skipped))
    }
    sections["Kept"] = [f"{n:>9,} {noun_for(n, what)}" for what, n in report.kept.most_common()]
    sections["Left out"] = [
        f"{n:>9,} {'of the ' if n == 1 else ''}{what}" for what, n in report.left_out.most_common()
    ]
    replaced = "Would replace" if report.dry_run else "Replaced"
    sections[replaced] = _first(report.replaces, "(--json lists them all)")
    return {title: lines for title, lines in sections.items() if lines}


def _outcome(report: Report) -> str:
    if not report.added and not report.replaced:
        return "The store already holds all of this; nothing changed."
    change = counted(report.added, "triples")
    if report.replaced:
        drop = "drop" if report.dry_run else "dropped"
        change += f" and {drop} {counted(report.replaced, 'outdated ones')}"
    if report.dry_run:
        return f"A dry run: nothing changed. The import would add {change}."
    return f"Added {change}. `linernotes undo {report.entry}` takes it back."


def report_remarks(report: Report) -> list[str]:
    remarks = list(report.notes)
    if library := report.library:
        held = [counted(library[what], what) for what in ("files", "songs") if what in library]
        changes = (f"{library[what]:,} {what}" for what in ("new", "changed", "gone"))
        remarks.append(f"In the library: {' and '.join(held)} ({', '.join(changes)}).")
    if report.repeated:
        remarks.append(f"Known already, and counted once: {counted(report.repeated, 'listens')}.")
    for match in report.matches:
        text = f"{match['matched_artists']:,} of {counted(match['artists'], 'artists')}"
        if match["plays"]:
            text += f", with {match['matched_plays']:,} of {counted(match['plays'], 'plays')}"
        remarks.append(f"{match['label']}: others listen to {text}.")
        if not match["matched_artists"]:
            remarks.append("Recommendations need other listeners: run `linernotes fetch hetrec`.")
    return [*remarks, _outcome(report)]


def report_lines(report: Report) -> list[str]:
    lines = []
    for title, section in report_sections(report).items():
        lines += [title, *(f"  {line}" for line in section)]
    return lines + report_remarks(report)
