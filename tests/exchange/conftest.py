import json
import subprocess
import zipfile

import pytest


@pytest.fixture
def source(home):
    """Writes files below a folder outside the vault, and returns the last."""

    def write(files):
        for name, content in files.items():
            file = home / "in" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return write


@pytest.fixture
def archive(home):
    def write(members):
        with zipfile.ZipFile(home / "export.zip", "w", zipfile.ZIP_DEFLATED) as file:
            for name, content in members.items():
                file.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
        return home / "export.zip"

    return write


@pytest.fixture
def chat():
    """A ChatGPT conversation in which the person and the model take turns."""

    def make(its_id, *texts, **fields):
        nodes, last = {"root": {"parent": None, "message": None}}, "root"
        for number, text in enumerate(texts):
            message = {
                "author": {"role": ("user", "assistant")[number % 2]},
                "create_time": 1_700_000_000 + number,
                "content": {"content_type": "text", "parts": [text]},
            }
            nodes[f"n{number}"], last = {"parent": last, "message": message}, f"n{number}"
        return {"id": its_id, "title": f"Chat {its_id}", "current_node": last, "mapping": nodes, **fields}

    return make


@pytest.fixture
def token():
    return "ghp_" + "Zq7Lm2Xc9Vb4Nd8Ks1Hf5Jg3Tr6Wy0PaUe2i"


@pytest.fixture
def everything(vault):
    """The text of every Git object, with file names and commit messages, and of every working file."""

    def read():
        command = ["git", "-C", vault, "cat-file", "--batch-all-objects", "--batch"]
        stored = subprocess.run(command, check=True, capture_output=True).stdout
        files = (file.read_bytes() for file in vault.rglob("*") if file.is_file())
        return b"".join([stored, *files]).decode("latin-1").lower()

    return read


@pytest.fixture
def write_in_shop(shop):
    """Writes files into the project's repository, and returns the last."""

    def write(files):
        for name, text in files.items():
            file = shop / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        return file

    return write
