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
    parser = argparse.ArgumentParser("python3 verify sbom", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("dist/sbom.cdx.json"), metavar="FILE")
    output = parser.parse_args(argv).output
    required, graph = needs(()), needs(EXTRAS)
    components = [
        _component(name) | {"type": "library", "scope": "required" if name in required else "optional"}
        for name in sorted(graph.keys() - {PRODUCT})
    ]
    bill = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {"component": _component(PRODUCT) | {"type": "application"}},
        "components": components,
        "dependencies": [{"ref": name, "dependsOn": sorted(graph[name])} for name in sorted(graph)],
    }
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(json.dumps(bill, indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        sys.exit(f"{output} cannot be written: {error.strerror}. Give another --output.")
    print(f"Wrote {len(components)} libraries to {output}")
    if unlicensed := [component["name"] for component in components if not component["licenses"]]:
        sys.exit(f"No licence is declared by {', '.join(unlicensed)}. Check each before a release.")
    return 0


def needs(extras: tuple[str, ...]) -> dict[str, set[str]]:
    """Each distribution that the product pulls in, with those that it requires directly."""
    graph: dict[str, set[str]] = {}
    wanted = [(PRODUCT, extra) for extra in ("", *extras)]
    for name, extra in wanted:
        direct = graph.setdefault(name, set())
        for needed in map(Requirement, metadata.requires(name) or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                direct.add(other := canonicalize_name(needed.name))
                wanted += {(other, its_extra) for its_extra in ("", *needed.extras)}.difference(wanted)
    return graph


def _component(name: str) -> dict[str, Any]:
    version = metadata.version(name)
    identity = {"bom-ref": name, "name": name, "version": version}
    published = {} if name == PRODUCT else {"purl": f"pkg:pypi/{name}@{version}"}
    return identity | published | {"licenses": _licences(metadata.metadata(name))}


def _licences(fields: metadata.PackageMetadata) -> list[dict[str, Any]]:
    """An SPDX expression where there is one. Older packages have only a classifier, or free text."""
    stated = (fields.get_all("License-Expression") or fields.get_all("License") or [""])[0].strip()
    try:
        return [{"expression": canonicalize_license_expression(stated)}]
    except InvalidLicenseExpression:
        classifiers = (line.split(" :: ") for line in fields.get_all("Classifier") or ())
        names = stated.splitlines() if "\n" not in stated else []
        names = (
            names or [parts[-1] for parts in classifiers if parts[0] == "License"] or stated.split("\n")[:1]
        )
        return [{"license": {"name": name}} for name in names if name]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
