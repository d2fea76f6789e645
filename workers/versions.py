"""The oldest Redis that the store's script runs on."""

LEAST_REDIS = "6.0"


def is_recent(version: str) -> bool:
    return _numbers(version) >= _numbers(LEAST_REDIS)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
