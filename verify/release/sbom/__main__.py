"""Writes a CycloneDX list of the locked libraries that the product needs on this platform."""

import argparse
import json
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PRODUCT = "agent-memory-vault"
EXTRAS = ("onnx", "documents")


def main(argv: list[str]) -> int:
    """Write the list, and fail if a library declares no licence."""
    parser = argparse.ArgumentParser("python3 verify sbom", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("dist/sbom.cdx.json"), metavar="FILE")
    output = parser.parse_args(argv).output
    bill = _build_bill()
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(json.dumps(bill, indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        sys.exit(f"{output} cannot be written: {error.strerror}. Give another --output.")

    print(f"Wrote {len(bill['components'])} libraries to {output}")
    unlicensed = [component["name"] for component in bill["components"] if not component["licenses"]]
    if unlicensed:
        sys.exit(f"No licence is declared by {', '.join(unlicensed)}. Check each before a release.")
    return 0


def _build_bill() -> dict[str, Any]:
    required = _find_dependencies(extras=())
    graph = _find_dependencies(EXTRAS)
    components = []
    for name in sorted(graph.keys() - {PRODUCT}):
        scope = "required" if name in required else "optional"
        components.append(_describe_component(name) | {"type": "library", "scope": scope})
    return {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {"component": _describe_component(PRODUCT) | {"type": "application"}},
        "components": components,
        "dependencies": [{"ref": name, "dependsOn": sorted(graph[name])} for name in sorted(graph)],
    }


def _find_dependencies(extras: tuple[str, ...]) -> dict[str, set[str]]:
    """Return each distribution that the product pulls in, with those that it requires directly."""
    graph: dict[str, set[str]] = {}
    # Each distribution is visited once without an extra, and once for each extra that is asked of it.
    pending = {(PRODUCT, extra) for extra in ("", *extras)}
    visited = set()
    while pending:
        name, extra = pending.pop()
        visited.add((name, extra))
        direct = graph.setdefault(name, set())
        for requirement in map(Requirement, metadata.requires(name) or ()):
            if requirement.marker and not requirement.marker.evaluate({"extra": extra}):
                continue
            dependency = canonicalize_name(requirement.name)
            direct.add(dependency)
            pending |= {(dependency, wanted) for wanted in ("", *requirement.extras)} - visited
    return graph


def _describe_component(name: str) -> dict[str, Any]:
    version = metadata.version(name)
    component: dict[str, Any] = {"bom-ref": name, "name": name, "version": version}
    if name != PRODUCT:
        component["purl"] = f"pkg:pypi/{name}@{version}"
    component["licenses"] = _read_licences(metadata.metadata(name))
    return component


def _read_licences(fields: metadata.PackageMetadata) -> list[dict[str, Any]]:
    """Return an SPDX expression where there is one. Older packages have only a classifier, or free text."""
    statements = fields.get_all("License-Expression") or fields.get_all("License") or [""]
    stated = statements[0].strip()
    try:
        return [{"expression": canonicalize_license_expression(stated)}]
    except InvalidLicenseExpression:
        names = [name for name in _guess_licence_names(stated, fields) if name]
        return [{"license": {"name": name}} for name in names or _licence_file_titles(fields)]


def _licence_file_titles(fields: metadata.PackageMetadata) -> list[str]:
    """Return the first line of each licence file, for a package that names its licence nowhere else."""
    distribution = metadata.distribution(fields["Name"])
    texts = [distribution.read_text(f"licenses/{file}") for file in fields.get_all("License-File") or []]
    return [text.strip().partition("\n")[0] for text in texts if text and text.strip()]


def _guess_licence_names(stated: str, fields: metadata.PackageMetadata) -> list[str]:
    """Return a one-line statement, else the classifiers' names, else the first line of a licence's text."""
    first_line, _, rest = stated.partition("\n")
    if first_line and not rest:
        return [first_line]
    classifiers = [line for line in fields.get_all("Classifier") or () if line.startswith("License :: ")]
    return [classifier.split(" :: ")[-1] for classifier in classifiers] or [first_line]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
