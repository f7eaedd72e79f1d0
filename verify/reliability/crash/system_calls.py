"""Runs a command under strace, and reads back the system calls that change a disk."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_TRACED = (
    *("openat", "write", "pwrite64", "sendfile", "lseek", "ftruncate", "fsync", "fdatasync", "chdir"),
    *("mkdirat", "unlinkat", "renameat", "renameat2", "linkat", "symlinkat"),
    # Newer processors have only the forms above. The question mark lets strace pass over these.
    *("?mkdir", "?rmdir", "?unlink", "?rename", "?link", "?symlink"),
)
_UNFINISHED = " <unfinished ...>"
_LONGEST_WRITE = 64 * 1024 * 1024
# A call that failed has the result -1, and so does not match.
_LINE = re.compile(r"(?P<process>\d+) +(?P<name>\w+)\((?P<arguments>.*)\) += (?P<result>\d+)")
# Every text and path is in hexadecimal, so none holds a comma, a quote or a bracket.
_HEX = re.compile(r"(?:\\x[0-9a-f]{2})+")


class Call(NamedTuple):
    """A system call that succeeded. `cwd` is the current folder of the process that made it."""

    name: str
    arguments: list[str]
    result: int
    cwd: str

    def data(self, position: int) -> bytes:
        """Return the bytes of a text argument, or the path of a file descriptor."""
        found = _HEX.search(self.arguments[position])
        return bytes.fromhex(found[0].replace("\\x", "")) if found else b""

    def text(self, position: int) -> str:
        """Return `data` as a file's name."""
        return os.fsdecode(self.data(position))

    def paths(self) -> list[str]:
        """Return the arguments in quotes as absolute paths. One may follow the descriptor of its folder."""
        found = []
        folder = self.cwd
        for position, argument in enumerate(self.arguments):
            if argument.startswith('"'):
                found.append(os.path.normpath(os.path.join(folder, self.text(position))))
                folder = self.cwd
            elif "<" in argument:
                folder = self.text(position)
        return found


class Trace(NamedTuple):
    """What a command printed, and its calls and those of its children, in the order in which they ended."""

    output: bytes
    calls: list[Call]


def trace(command: Sequence[str], environment: Mapping[str, str]) -> Trace:
    """Run a command to its end, and return its trace."""
    with tempfile.NamedTemporaryFile("r") as log:
        options = [
            *("--follow-forks", "--seccomp-bpf", "--signal=none", "--decode-fds=path"),
            *("--strings-in-hex=all", f"--string-limit={_LONGEST_WRITE}"),
            *(f"--trace={','.join(_TRACED)}", f"--output={log.name}"),
        ]
        done = subprocess.run(["strace", *options, *command], env=environment, stdout=subprocess.PIPE)
        return Trace(output=done.stdout, calls=list(_parse(log.read())))


def _parse(log: str) -> Iterator[Call]:
    folders: dict[str, str] = {}
    for line in filter(None, map(_LINE.match, _whole_lines(log))):
        cwd = folders.get(line["process"], "/")
        call = Call(line["name"], line["arguments"].strip().split(", "), int(line["result"]), cwd)
        if call.name == "chdir":
            folders[line["process"]] = call.paths()[0]
        elif call.arguments[0].startswith("AT_FDCWD"):
            folders[line["process"]] = call.text(0)
        yield call


def _whole_lines(log: str) -> Iterator[str]:
    """Yield one line for each call. strace splits it in two where another process's call comes between."""
    begun = {}
    for line in log.splitlines():
        process = line.partition(" ")[0]
        _, is_resumed, rest = line.partition(" resumed>")
        if line.endswith(_UNFINISHED):
            begun[process] = line.removesuffix(_UNFINISHED)
        elif is_resumed:
            yield begun.pop(process, "") + rest
        else:
            yield line
