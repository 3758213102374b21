"""Tries a camera in a process of its own, so that no stream can crash or hang the web server."""

import base64
import io
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

SECONDS_ALLOWED = 40


def look(address: str) -> dict[str, Any]:
    """`problem`, or else `codec`, `width`, `height` and a JPEG as a data URL in `picture`."""
    try:
        # On standard input, because any user can read a command line.
        reply = subprocess.run(
            [sys.executable, "-m", __name__],
            input=address.encode(),
            cwd=Path(__file__).parents[3],
            capture_output=True,
            timeout=SECONDS_ALLOWED,
            check=True,
        )
    except subprocess.TimeoutExpired:
        return {"problem": f"The camera sent no picture within {SECONDS_ALLOWED} seconds."}
    except subprocess.CalledProcessError:
        return {"problem": "The camera's picture could not be decoded."}
    return dict(json.loads(reply.stdout))


def _first_picture(address: str) -> dict[str, Any]:
    from vision.video import streams

    try:
        with closing(streams.packets(address)) as packets:
            first = next(packets)
    except streams.StreamError as error:
        return {"problem": str(error)}
    codec, width, height, _ = first.picture
    picture, file = streams.decode(codec, first.data).to_image(), io.BytesIO()
    picture.thumbnail((960, 960))
    picture.save(file, "JPEG", quality=80)
    return {
        "codec": {"h264": "H.264", "hevc": "H.265", "mjpeg": "MJPEG"}[codec],
        "width": width,
        "height": height,
        "picture": f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}",
    }


if __name__ == "__main__":
    print(json.dumps(_first_picture(sys.stdin.buffer.read().decode())))
