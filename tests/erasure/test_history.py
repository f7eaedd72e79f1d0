"""Whatever is not targeted is the same, byte for byte, at every point in history."""

import subprocess
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vault_tools import Memory

MARKER = "zanzibarite"
PATHS = [
    f"{folder}/{name}.md" for folder in ("global", "global/a", "projects/shop") for name in ("a", "a-b", "é")
]
EDITS = st.dictionaries(
    st.sampled_from(PATHS), st.sampled_from(["plain", "marked", "marked", None]), max_size=4
)
COMMITS = st.lists(st.tuples(EDITS, st.integers(0, 2), st.integers(0, 5)), min_size=1, max_size=14)


def build(vault, commits):
    """Write a history with branches and merges, and a reference to each commit."""
    stream = [b"commit refs/heads/main\nmark :1\ncommitter A <a@a> 1 +0000\ndata 1\n.\n"]
    stream.append(
        b"M 644 inline vault.yaml\ndata 10\nformat: 1\n\nM 644 inline global/z.md\ndata 11\n"
        + MARKER.encode()
    )
    for number, (edits, back, merged) in enumerate(commits, 2):
        parent = max(1, number - 1 - back)
        other = number - 1 - merged
        head = f"\ncommit refs/heads/main\nmark :{number}\nauthor É{number} <e@e> {9999 - number} +0530\n"
        head += f"committer C <c@c> {number} -0100\ndata 3\n{number:03}\nfrom :{parent}\n"
        if 0 < other < parent:
            head += f"merge :{other}\n"
        stream.append(head.encode())
        for path, kind in edits.items():
            if kind is None:
                stream.append(b"D %b\n" % path.encode())
                continue
            marker = MARKER if kind == "marked" else ""
            data = f"{path} {number}\r\n{marker} end".encode()
            mode = b"755" if number % 4 == 0 else b"644"
            stream.append(b"M %b inline %b\ndata %d\n%b\n" % (mode, path.encode(), len(data), data))
        stream.append(f"\nreset refs/tags/c{number}\nfrom :{number}\n".encode())
    subprocess.run(["git", "init", "-q", "-b", "main", vault], check=True)
    subprocess.run(["git", "-C", vault, "fast-import", "--quiet"], input=b"".join(stream), check=True)
    subprocess.run(["git", "-C", vault, "reset", "-q", "--hard"], check=True)


def read(vault):
    """For each commit, by its committer's time: its author, its parents, its message and all of its files."""
    command = ["git", "-C", vault, "-c", "core.quotePath=false", "fast-export", "--tags", "--full-tree"]
    lines = subprocess.run(command, check=True, capture_output=True).stdout
    blobs = {}
    commits = {}
    times = {}
    while lines:
        line, _, lines = lines.partition(b"\n")
        word, _, rest = line.partition(b" ")
        if word in (b"blob", b"commit", b"reset"):
            now = {"kind": word, "parents": [], "files": {}}
        elif word == b"data":
            now["data"] = lines[: int(rest)]
            lines = lines[int(rest) :]
            blobs[now[b"mark"]] = now["data"]
        elif word == b"M":
            mode, mark, path = rest.split(b" ", 2)
            now["files"][path.decode().strip('"')] = mode, blobs[mark]
        elif word in (b"from", b"merge"):
            now["parents"].append(times[rest])
        elif word:
            now[word] = rest
            if word == b"committer":
                times[now[b"mark"]] = rest
                commits[rest] = now
    return commits


@settings(
    max_examples=10, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
@given(COMMITS, st.sampled_from(["topic", "text", "path"]))
def test_everything_else_is_byte_identical_at_every_point(commits, mode):
    with tempfile.TemporaryDirectory() as folder:
        vault = Path(folder, "vault")
        build(vault, commits)
        before = read(vault)
        memory = Memory(vault)
        paths = ["global/z.md", *[path for edits, _, _ in commits for path in edits if edits[path]][:1]]
        asked = {"topic": {"request": MARKER}, "text": {"text": MARKER}, "path": {"path": paths}}[mode]
        preview = memory.forget(**asked)
        assert memory.forget(**asked, yes=True, plan=preview.plan).receipt
        after = read(vault)
        assert subprocess.run(["git", "-C", vault, "fsck", "--strict"], capture_output=True).returncode == 0
    marked = {
        path for c in before.values() for path, (_, data) in c["files"].items() if MARKER.encode() in data
    }
    assert set(preview.targets) == (set(paths) if mode == "path" else marked)
    assert before.keys() == after.keys()
    for time, old in before.items():
        new = after[time]
        assert (new[b"author"], new["parents"]) == (old[b"author"], old["parents"])
        if mode == "text":
            blanked = {
                p: (m, data.replace(MARKER.encode(), b"(erased)")) for p, (m, data) in old["files"].items()
            }
            assert (new["files"], new["data"]) == (blanked, old["data"])
            continue
        assert new["files"].items() <= old["files"].items()
        assert old["files"].keys() - new["files"].keys() <= set(preview.targets)
        assert not any(
            p in paths if mode == "path" else MARKER.encode() in data for p, (_, data) in new["files"].items()
        )
        parent = before[old["parents"][0]]["files"] if old["parents"] else {}
        if not {path for path, _ in old["files"].items() ^ parent.items()} & set(preview.targets):
            assert new["data"] == old["data"]
