"""A cluster's report as a row."""

from __future__ import annotations

import json
from typing import Any

from .. import Report

# Times stay text, as in the JSON report: logs that do not show their zone give no instant.
SCHEMA = """
    cluster string, cluster_id string, files int, problems array<string>, report string,
    incidents array<struct<
        number: int, key: string, severity: string, status: string, start: string, end: string,
        confidence: string, rule: string, node: string, summary: string, impact: array<string>,
        path: string, line: long
    >>
"""


def of_cluster(report: Report) -> dict[str, Any]:
    saved = report.to_json()
    fields = json.loads(saved)
    findings = {finding["id"]: finding for finding in fields["findings"]}
    problems = [f"{file['path']}: skipped: {file['reason']}" for file in fields["skipped"]]
    for source in fields["sources"]:
        problems += [f"{source['path']}: partly read: {it}" for it in source.get("problems", [])]
    return {
        "cluster": fields["clusters"][0]["name"],
        "cluster_id": fields["clusters"][0]["id"],
        "files": len({source["path"] for source in fields["sources"]}),
        "problems": problems,
        "report": saved,
        "incidents": [
            _of_incident(number, incident, findings[incident["root"]])
            for number, incident in enumerate(fields["incidents"], 1)
        ],
    }


def _of_incident(number: int, incident: dict[str, Any], root: dict[str, Any]) -> dict[str, Any]:
    of_incident = ("key", "severity", "status", "start", "end", "confidence", "impact")
    evidence: dict[str, Any] = next(iter(root["evidence"]), {})
    return {
        "number": number,
        **{name: incident[name] for name in of_incident},
        **{name: root[name] for name in ("rule", "node", "summary")},
        **{name: evidence.get(name) for name in ("path", "line")},
    }
