"""Where things live. Root gets system folders, since Postgres's account cannot enter root's home."""

import os
from pathlib import Path

import platformdirs


def is_root() -> bool:
    return os.geteuid() == 0


def default_data_dir() -> Path:
    return Path("/var/lib/pgrecall") if is_root() else platformdirs.user_data_path("pgrecall")


def cache_dir() -> Path:
    return Path("/var/cache/pgrecall") if is_root() else platformdirs.user_cache_path("pgrecall")
