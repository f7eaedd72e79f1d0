"""Matches an agent's tool call to the lessons that say `when` they matter.

A hook runs this on every call. So `cache`, `calls`, `matcher`, `patterns` and `syntax`, which
find that nothing matches, import no `re`, `json`, `typing` or `pathlib`: each would add a sixth to its time.
"""
