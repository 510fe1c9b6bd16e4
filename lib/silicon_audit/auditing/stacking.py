"""Several samples' arrays side by side on a last axis, so that one operation serves them all."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def stacked(samples: Sequence[Any]) -> Any:
    """Arrays and floats, alone or in named tuples. Anything else must be the same for all, and is kept once."""
    first = samples[0]
    if isinstance(first, np.ndarray | float):
        together = np.array(samples)
        return together.transpose(*range(1, together.ndim), 0)
    if isinstance(first, tuple):
        return tuple.__new__(type(first), map(stacked, zip(*samples, strict=True)))
    return first


def picked(together: Any, place: int) -> Any:
    """One sample's part of what is stacked."""
    if isinstance(together, np.ndarray):
        return together[..., place] if together.ndim > 1 else together[place]
    if isinstance(together, tuple):
        return tuple.__new__(type(together), [picked(field, place) for field in together])
    if isinstance(together, dict):
        return {name: picked(field, place) for name, field in together.items()}
    return together
