"""Parses engineering rules, in English and Chinese, closely enough to compare them.

After `normalizing`, a text becomes `tokens`, then `clauses`, then `terms` with `roles`, then
`statements`, and so a `parsed_claim`. Two of those are compared by `opposition` and `agreement`.

The weights and thresholds were fitted to verify/accuracy/conflicts/tuning.txt. Each stands beside a pair
of claims that is misjudged if it moves, written as in that file.
"""
