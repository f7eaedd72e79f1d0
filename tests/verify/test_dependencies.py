import ast
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parents[2]
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}


def imported_modules():
    for file in ROOT.glob("vault_tools/**/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = project["dependencies"] + extras["onnx"] + extras["documents"]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    providers = metadata.packages_distributions()
    libraries = set(imported_modules()) - sys.stdlib_module_names - {"vault_tools", "_typeshed"}
    undeclared = [
        name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))
    ]
    assert undeclared == []


@pytest.mark.parametrize(("name", "first_without"), [("cryptography", "49"), ("onnxruntime", "1.24")])
def test_intel_macs_are_locked_to_versions_with_wheels(name, first_without):
    locked = map(Requirement, (ROOT / "requirements.lock").read_text().splitlines())
    (pin,) = [
        pin for pin in locked if pin.name == name and (not pin.marker or pin.marker.evaluate(INTEL_MAC))
    ]
    (rule,) = pin.specifier
    assert Version(rule.version) < Version(first_without)
