"""Runs a script in a new Python process, for tests of what importing and starting up do."""

import subprocess
import sys


def run_python(script, *arguments, options=(), env=None):
    """Return the finished process, which must have succeeded. `options` are the interpreter's own."""
    command = [sys.executable, *options, "-c", script, *arguments]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def compile_with_warnings(empty_folder):
    """Return the options with which Python compiles each module again and shows every warning."""
    return ["-B", "-X", f"pycache_prefix={empty_folder}", "-W", "default"]
