"""Measures how a model scores unrelated texts, so that one set of thresholds serves every model.

Some models put any two texts at a cosine of 0.8, give or take 0.03, and others at 0, give or take 0.08.
"""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vault_tools.models.embedder import Embedder, Floats

# Raise the number whenever the sample texts or the measurements change.
_FOLDER = "calibrations-1"
_EVERYDAY_TEXTS = (
    "The kettle boiled over on the stove.",
    "Quarterly tax returns are due in April.",
    "A compiler translates source code.",
    "Penguins huddle together through the winter.",
    "She tuned the cello before rehearsal.",
    "Concrete needs several days to cure.",
    "The referee awarded a penalty.",
    "Antibiotics do not work on viruses.",
)
# The standard deviation that unrelated texts are scaled to. The model distilled from MiniLM has it by itself.
_STANDARD_SPREAD = 0.076
# Keeps a model that gives every text the same vector from being scaled without bound.
_SMALLEST_SPREAD = 0.002


class Calibration(NamedTuple):
    """What a model makes of unrelated texts."""

    # The mean cosine of everyday texts.
    baseline: float
    # The standard deviation of the cosines of texts about software work.
    spread: float
    # The mean vector of those texts, and their standard deviation once it is taken out of each.
    centre: Floats
    centred_spread: float

    def scale(self, cosines: Floats) -> Floats:
        """Return the cosines on the standard scale, where unrelated everyday texts have 0."""
        return (cosines - self.baseline) * (_STANDARD_SPREAD / self.spread)

    def centred(self, vector: Floats) -> Floats:
        """Return `vector` without what all texts about software work share, on the standard scale."""
        return (vector - self.centre) * (_STANDARD_SPREAD / self.centred_spread)


def load_calibration(embedder: Embedder, models: Path, width: int) -> Calibration:
    """Return the calibration that is kept in the folder `models`, or else measure it.

    `width` is that of the model's vectors now: an endpoint may serve another model under the same name.
    """
    with suppress(OSError, ValueError, TypeError):
        stored = Calibration(**json.loads(_file(embedder, models).read_bytes()))
        if len(stored.centre) == width:
            return stored._replace(centre=np.array(stored.centre, np.float32))
    return calibrate(embedder, models)


def calibrate(embedder: Embedder, models: Path) -> Calibration:
    """Measure the model, and keep the result in the folder `models` if that can be written."""
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    work_texts = [line for line in lines if not line.startswith("#")]
    rows = embedder.embed([*_EVERYDAY_TEXTS, *work_texts])
    everyday, work = np.split(rows, [len(_EVERYDAY_TEXTS)])
    centre = work.mean(axis=0)
    calibration = Calibration(
        baseline=float(_pair_products(everyday).mean()),
        spread=_spread(work),
        centre=centre,
        centred_spread=_spread(work - centre),
    )
    _save(calibration, _file(embedder, models))
    return calibration


def _pair_products(rows: Floats) -> Floats:
    return (rows @ rows.T)[np.triu_indices(len(rows), 1)]


def _spread(rows: Floats) -> float:
    return max(float(_pair_products(rows).std()), _SMALLEST_SPREAD)


def _file(embedder: Embedder, models: Path) -> Path:
    return models / _FOLDER / f"{zlib.crc32(embedder.identity.encode(errors='replace')):08x}.json"


def _save(calibration: Calibration, file: Path) -> None:
    from vault_tools.vault import private_files

    fields = calibration._asdict() | {"centre": calibration.centre.tolist()}
    # No lock guards this file, so each process writes under a name of its own.
    with suppress(OSError):
        pending = private_files.make_private(file.parent) / f".{os.getpid()}"
        pending.write_text(json.dumps(fields), encoding="utf-8")
        pending.replace(file)
