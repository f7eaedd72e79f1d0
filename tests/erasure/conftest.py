import contextlib
import gzip
import io
import os
import subprocess
import zipfile
import zlib

import pytest

from tests.machines import machine, remote  # noqa: F401


def forms_of(data):
    """The bytes, and whatever they unpack to."""
    yield data
    for unpack in (zlib.decompress, gzip.decompress):
        with contextlib.suppress(Exception):
            yield unpack(data)
    with contextlib.suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:
        yield from map(archive.read, archive.namelist())


@pytest.fixture
def traces():
    """Where a marker is below a folder: in a name, a file or a Git object. It uses none of the product."""

    def scan(top, marker):
        needles = [marker.lower().encode(encoding) for encoding in ("utf-8", "utf-16-le", "gb18030")]

        def has(data):
            return any(needle.lower() in form.lower() for form in forms_of(data) for needle in needles)

        found = []
        for path in [top, *top.rglob("*")]:
            if has(os.fsencode(path.relative_to(top))) or (path.is_file() and has(path.read_bytes())):
                found.append(str(path))
            if (path / "objects").is_dir() and (path / "HEAD").is_file():
                command = ["git", "--git-dir", path, "cat-file", "--batch-all-objects", "--batch"]
                stream = io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout)
                for header in stream:
                    if has(stream.read(int(header.split()[2]) + 1)[:-1]):
                        found.append(f"{path}: {header.decode()}")
        return found

    return scan


@pytest.fixture
def erase(memory):
    """Previews a request over all projects, and confirms it."""

    def run(*request, **flags):
        plan = memory.forget(*request, all=True, **flags).plan
        return memory.forget(*request, all=True, yes=True, plan=plan, **flags)

    return run


@pytest.fixture
def plant(git):
    """Puts a marker into every layer of a vault, beside things that must survive."""

    def run(memory, vault, marker):
        def write(path, content):
            (vault / path).parent.mkdir(parents=True, exist_ok=True)
            (vault / path).write_bytes(content if isinstance(content, bytes) else content.encode())

        memory.remember("Backups run every night.")
        memory.remember(f"The {marker} contract is worth a lot.")
        retired = memory.remember(f"Once we billed {marker} monthly.", global_=True)
        memory.retire(retired.path, base=retired.revision, reason=f"{marker} left")
        memory.remember(f"The password hint is {marker}.", confidentiality="restricted")
        memory.remember(f"Greet {marker} first.", key="mail:greeting")
        memory.propose(text=f"Ask {marker} before a release.")
        memory.review_reject(memory.propose(text=f"Never phone {marker}.").id)
        memory.log_write(title=f"Drop {marker}", what="We part.", why="Cost.", instead_of="Staying.")
        memory.handoff_write(content=f"Call {marker} back.")
        memory.scratch(f"{marker} wants a discount")
        memory.scratch("The printer is out of paper")
        memory.observe(f'{{"source": "behaviour", "text": "look at {marker}"}}')
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("word/document.xml", f"<w:t>An offer for {marker}</w:t>" * 5)
        write("imports/shop/offer.docx", packed.getvalue())
        write("global/wide.md", f"Saved by Notepad: {marker}".encode("utf-16"))
        write("conversations/shop/chat.md", f"# A chat\n\n## user\nOn {marker}?\n\n## user\nAnd lunch?\n")
        write("runs/shop/run.md", f"It failed for {marker}.")
        git(vault, "add", "-A")
        git(vault, "commit", "-qm", f"Add files\n\nSome are on {marker}.\nOthers are not.")
        git(vault, "tag", "-a", "v1", "-m", f"With {marker}")
        git(vault, "branch", f"about-{marker}")
        git(vault, "gc", "-q")
        next((vault / ".git/objects/pack").glob("*.pack")).with_suffix(".keep").touch()
        write("global/stashed.md", "Stashed work.")
        write("global/stashed-too.md", f"Stashed {marker}.")
        git(vault, "stash", "-q", "-u")
        write("global/staged.md", f"Staged and then changed: {marker}.")
        git(vault, "add", "global/staged.md")
        write("global/staged.md", "Staged work.")
        git(vault, "add", "global/staged.md")
        write("global/staged.md", "Staged work, and unstaged.")
        write(".trash/old.md", f"Thrown away: {marker}.")
        write("global/expired.md", f"---\nvalid_until: 2020-01-01\n---\nLong ago, {marker}.")
        assert memory.search(marker).hits

    return run
