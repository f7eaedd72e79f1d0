from importlib import metadata

import pytest
from packaging.requirements import Requirement

from vault_tools.clients import runtime


@pytest.mark.parametrize(
    ("extra", "names"), [("onnx", {"onnxruntime"}), ("documents", {"pypdf", "python-docx"})]
)
def test_an_extra_asks_only_for_what_the_lock_file_gave_this_platform(extra, names):
    requirements = [Requirement(text) for text in runtime.list_extra_libraries(extra)]

    assert {requirement.name for requirement in requirements} == names
    for requirement in requirements:
        assert metadata.version(requirement.name) in requirement.specifier
