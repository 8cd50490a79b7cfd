"""Checks a store against the shapes and the ontology."""

from typing import Any

from api.services.progress import Progress, quiet
from kg.checks.columns import Columns
from kg.checks.consistency import contradictions, java_is_present
from kg.checks.shapes import Finding, validate
from kg.store.snapshot import Snapshot

EXAMPLES = 5


def check(snapshot: Snapshot, reasoner: bool = True, progress: Progress = quiet) -> dict[str, Any]:
    columns = Columns(snapshot)
    findings = [_described("shapes", finding) for finding in validate(columns, progress)]
    verdict = "skipped: no Java" if reasoner else "skipped"
    if reasoner and java_is_present():
        progress("Running HermiT")
        found = [_described("reasoner", finding) for finding in contradictions(columns)]
        findings, verdict = findings + found, "inconsistent" if found else "consistent"
    passed = all(finding["severity"] == "warning" for finding in findings)
    return {"ok": passed, "reasoner": verdict, "findings": findings}


def _described(by: str, finding: Finding) -> dict[str, Any]:
    return {
        "by": by,
        "severity": "error" if finding.is_error else "warning",
        "problem": finding.problem,
        "count": len(finding.nodes),
        "examples": finding.nodes[:EXAMPLES],
    }
