"""Where to write an edge's number. Graphviz's own choice often lies across another edge."""

from collections.abc import Sequence

import numpy as np

from core.runtime.arrays import Floats

# Half the width of a character, and half the height of a line, at 10 points.
_HALF_CHARACTER, _HALF_HEIGHT = 2.9, 5.0
_SAMPLES = 60
# A number stands beside the middle part of its edge.
_SPOTS = np.arange(10, _SAMPLES - 10, 2)
_GAP = 3.5
# More room than this, in points, is no better.
_ENOUGH_ROOM = 8


def _along(controls: Floats) -> Floats:
    """Evenly spaced points on a path of cubic Bézier curves."""
    t = np.linspace(0, 1, 12)[:, None]
    weights = np.hstack(((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3))
    points = np.vstack([weights @ controls[at : at + 4] for at in range(0, len(controls) - 1, 3)])
    travelled = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
    steps = np.linspace(0, travelled[-1], _SAMPLES)
    return np.column_stack([np.interp(steps, travelled, axis) for axis in points.T])


def place_numbers(courses: Sequence[Floats], texts: Sequence[str], boxes: Floats) -> list[Floats]:
    """The centre of each text: beside its own edge, and as clear of all else as can be.

    `boxes` has a row (x, y, half the width, half the height) for each node.
    """
    paths = np.array([_along(controls) for controls in courses])
    centres = []
    for edge, (path, text) in enumerate(zip(paths, texts, strict=True)):
        half = np.array((_HALF_CHARACTER * len(text), _HALF_HEIGHT))
        tangents = path[_SPOTS + 1] - path[_SPOTS - 1]
        normals = tangents[:, ::-1] * (1, -1) / np.hypot(*tangents.T).clip(1e-9)[:, None]
        shifts = normals * (abs(normals) @ half + _GAP)[:, None]
        spots = np.vstack((path[_SPOTS] + shifts, path[_SPOTS] - shifts))
        others = np.delete(paths, edge, axis=0).reshape(-1, 2)
        obstacles = np.vstack((boxes, np.hstack((others, np.zeros_like(others)))))
        # Most obstacles leave enough room to every spot.
        reach = obstacles[:, 2:] + half + _ENOUGH_ROOM + 1
        places = obstacles[:, :2]
        outside = (places < spots.min(axis=0) - reach) | (places > spots.max(axis=0) + reach)
        x, y, width, height = obstacles[~(outside[:, 0] | outside[:, 1])].T
        gaps = np.maximum(
            abs(spots[:, :1] - x) - width - half[0], abs(spots[:, 1:] - y) - height - half[1]
        )
        room = gaps.min(axis=1, initial=_ENOUGH_ROOM)
        off_centre = np.tile(abs(_SPOTS - _SAMPLES / 2), 2) / _SAMPLES
        centres.append(spots[np.argmax(room - 4 * off_centre)])
        if text:
            boxes = np.vstack((boxes, np.append(centres[-1], half)))
    return centres
