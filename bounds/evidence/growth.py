"""How fast one quantity grows with another."""

from collections.abc import Sequence

import numpy as np


def exponent(sizes: Sequence[float], values: Sequence[float | None]) -> float | None:
    """The least-squares slope of log value against log size; None without two sizes that have positive values."""
    points = {size: value for size, value in zip(sizes, values, strict=True) if size > 0 and value and value > 0}
    if len(points) < 2:
        return None
    return round(float(np.polyfit(np.log(list(points)), np.log(list(points.values())), 1)[0]), 4) + 0.0
