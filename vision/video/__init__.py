"""Reading videos and photos as farms bring them. Importing this loads no model."""

from vision.video.copies import still, write_playable, write_small
from vision.video.errors import MediaError
from vision.video.info import MediaInfo, probe

__all__ = ["MediaError", "MediaInfo", "probe", "still", "write_playable", "write_small"]
