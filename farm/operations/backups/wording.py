"""What `backup` and `restore` both print."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


def meter(activity: str) -> tqdm:
    """On standard error, when that is a terminal."""
    from tqdm import tqdm

    # Its monitor is a thread, which `serve` must not have when it forks.
    tqdm.monitor_interval = 0
    return tqdm(desc=activity, unit="B", unit_scale=True, disable=None, leave=False)


def contents(manifest: dict[str, Any]) -> str:
    rows = sum(table["rows"] for table in manifest["tables"].values())
    files = len(manifest["sha256"]) - len(manifest["tables"])
    moment = datetime.fromisoformat(manifest["made_at"])
    video = "with video" if manifest["video"] else "without video"
    return f"{rows:,} records and {files:,} files as of {moment:%Y-%m-%d %H:%M} UTC, {video}"
