import json

from verify.release.sbom.__main__ import main


def test_the_list_has_what_users_install_and_every_licence(tmp_path):
    assert main(["--output", str(tmp_path / "bom.json")]) == 0
    bill = json.loads((tmp_path / "bom.json").read_text())
    components = {component["name"]: component for component in bill["components"]}
    scopes = [components[name]["scope"] for name in ("pygit2", "cffi", "onnxruntime", "lxml")]
    assert scopes == ["required", "required", "optional", "optional"]
    assert components.keys().isdisjoint({"pytest", "ruff"})
    assert components["rich"]["licenses"] == [{"expression": "MIT"}]
    assert {name for row in bill["dependencies"] for name in row["dependsOn"]} == components.keys()
    assert components["chardetng-py"]["licenses"] == [{"license": {"name": "MIT License"}}]
