"""Models from files."""

from pathlib import Path

from cmdp.arrays import ModelError
from cmdp.io.model_file import ModelFile
from cmdp.io.model_table import read_model_table
from cmdp.io.npz import read_npz

__all__ = ["ModelFile", "read_model"]


def read_model(path: str | Path) -> ModelFile:
    """Read a table of transitions, or an .npz of arrays. Raises `ModelError`, naming the file and the row."""
    path = Path(path)
    try:
        return read_npz(path) if path.suffix.lower() == ".npz" else read_model_table(path)
    except OSError as error:
        raise ModelError(f"{error.filename or path}: {error.strerror or error}") from None
