"""Policies in files: NumPy's .npz, which holds only numbers and text, and runs nothing."""

from __future__ import annotations

import json
import zlib
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from abduce import files
from abduce.decide.model import LARGEST_TABLE, Model
from abduce.decide.policies import METHODS, Policy, check_horizon
from abduce.errors import Error

FORMAT, VERSION = "abduce policy", 1

_NAMES = ("states", "actions", "observations", "ends")
_TABLES = ("moves", "sights", "rewards", "start")
_LARGEST = 8 * 8 * LARGEST_TABLE  # bytes, unpacked
_DAMAGE = (BadZipFile, zlib.error, EOFError, MemoryError, RuntimeError)
_MISFIT = (LookupError, TypeError, ValueError, SyntaxError)


def save_policy(policy: Policy, path: str | PathLike[str]) -> None:
    model = policy.model
    header = {"format": FORMAT, "version": VERSION, "discount": float(model.discount)}
    header |= {name: getattr(model, name) for name in _NAMES}
    header |= {name: getattr(policy, name) for name in ("method", "horizon", "bounds", "complete")}
    arrays = {name: getattr(model, name) for name in _TABLES}
    arrays |= {f"step{step}": table for step, table in enumerate(policy.tables)}
    with files.written(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, header=json.dumps(header, default=int), **arrays)


def load_policy(path: str | PathLike[str]) -> Policy:
    """Read what `Policy.save` wrote."""
    try:
        with Path(path).open("rb") as file, NpzFile(file, allow_pickle=False) as archive:
            return _policy(archive)
    except OSError as problem:
        raise Error(f"cannot read {path}: {problem.strerror or problem}") from None
    except Error as error:
        raise Error(f"cannot use {path}: {error.message}", hint="solve the model again") from None
    except (*_DAMAGE, *_MISFIT):
        raise Error(f"{path} is not a saved policy, or it is damaged") from None


def _policy(archive: Any) -> Policy:
    if sum(member.file_size for member in archive.zip.infolist()) > _LARGEST:
        raise Error(f"it unpacks to more than {_LARGEST:,} bytes")
    header = json.loads(str(archive["header"]))
    if header["format"] != FORMAT or header["version"] != VERSION:
        raise Error(f"its format is version {header['version']}, and this abduce reads {VERSION}")
    fields: dict[str, Any] = {name: tuple(header[name]) for name in _NAMES}
    model = Model(
        discount=header["discount"], **fields, **{name: archive[name] for name in _TABLES}
    )
    method, horizon, bounds = header["method"], header["horizon"], header["bounds"]
    check_horizon(model, horizon)
    tables = [np.asfortranarray(archive[f"step{step}"], float) for step in range(horizon or 1)]
    actions = len(model.actions)
    for table in tables:
        rows, columns = table.shape
        fits = {
            "amdp": rows and np.isin(table, range(actions)).all(),
            "point-based": rows > actions,
        }
        sound = columns == len(model.states) and np.isfinite(table).all()
        if not (method in METHODS and sound and fits.get(method, rows == actions)):
            raise Error("its tables do not fit its model")
    lower, upper = map(float, bounds or (0, 0))
    return Policy(
        model, method, horizon, tables, bounds and (lower, upper), bool(header["complete"])
    )
