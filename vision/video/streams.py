"""A camera's live stream, as packets that stand on their own. Only a keyframe is ever decoded, for its size.

An address holds the camera's password, and FFmpeg's errors quote it, so none of them leaves this module.
"""

import io
import re
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import av
from av.bitstream import BitStreamFilterContext
from PIL import Image

from vision.video.container import MAX_VIDEO_PIXELS

PATIENCE = 10.0  # seconds without video, after which a stream has stalled
_KEYFRAME_PATIENCE = 6  # times as long, for a stream that sends nothing to start decoding from
_RTSP = {"format_whitelist": "rtsp", "rtsp_transport": "tcp", "allowed_media_types": "video"}
# None of these formats can point at another address.
_HTTP = {"format_whitelist": "mpjpeg,mjpeg,jpeg_pipe,mpegts,flv,live_flv"}
_OPTIONS = {
    "rtsp": {**_RTSP, "protocol_whitelist": "rtsp,rtp,tcp"},
    # Cameras sign their own certificates.
    "rtsps": {**_RTSP, "protocol_whitelist": "rtsps,rtp,tcp,tls", "tls_verify": "0"},
    "http": {**_HTTP, "protocol_whitelist": "http,https,tcp,tls"},
    "https": {**_HTTP, "protocol_whitelist": "https,tcp,tls", "tls_verify": "0"},
}
_QUICK_START = {"analyzeduration": "500000", "fpsprobesize": "0", "fflags": "-genpts"}
_PARAMETER_SETS = {  # by the first byte of a NAL unit
    "h264": re.compile(rb"\0\0\x01[\x27\x47\x67\x28\x48\x68].*?(?=\0\0\0?\x01|\Z)", re.DOTALL),
    "hevc": re.compile(rb"\0\0\x01[\x40\x42\x44].*?(?=\0\0\0?\x01|\Z)", re.DOTALL),
}
STALLED = "The camera stopped sending video."
_NOT_VIDEO = "That address gives no camera stream. Use RTSP, or MJPEG, FLV or MPEG-TS over HTTP."
_CAUSES: dict[type[Exception] | tuple[type[Exception], ...], str] = {
    (av.HTTPUnauthorizedError, av.HTTPForbiddenError): "The camera refused the user name or password.",
    av.HTTPNotFoundError: "The camera has no stream at that path.",
    av.HTTPError: "The camera answered with an error. Check the path, and how many are watching it.",
    ConnectionRefusedError: "The connection was refused. Check the address and port.",
    (av.InvalidDataError, av.ArgumentError): _NOT_VIDEO,
}


class StreamError(Exception):
    """The message is one line for the user, and holds no part of the address."""


class Picture(NamedTuple):
    codec: str
    width: int
    height: int
    plays_in_browsers: bool


@dataclass
class Packet:
    data: bytes
    t: float  # when it is shown, by the stream's clock
    arrived: float  # seconds since 1970
    keyframe: bool
    picture: Picture


def packets(address: str, patience: float = PATIENCE) -> Generator[Packet]:
    """From the first keyframe on, until a StreamError: a live stream has no proper end."""
    options = _OPTIONS.get(address.partition("://")[0])
    if options is None:
        raise StreamError("Only rtsp, rtsps, http and https addresses are opened.")
    cause, opened = "The camera closed the connection.", False
    deadline = time.monotonic() + patience
    try:
        with av.open(address, container_options=options | _QUICK_START, timeout=patience) as container:
            opened = True
            yield from _described(container, patience)
    except av.FFmpegError as error:
        known = (text for kind, text in _CAUSES.items() if isinstance(error, kind))
        cause = next(known, "The camera could not be reached.")
        if opened or time.monotonic() > deadline:  # FFmpeg reports a timeout as whatever it interrupted
            cause = STALLED if opened else "The camera did not answer in time."
    raise StreamError(cause)  # outside the handler, so that it does not carry the original


def _described(container: av.container.InputContainer, patience: float) -> Iterator[Packet]:
    if not container.streams.video:
        raise StreamError(_NOT_VIDEO)
    stream = container.streams.video[0]
    codec = stream.codec_context.name if stream.codec_context else ""
    if codec not in ("h264", "hevc", "mjpeg"):
        raise StreamError("The stream is not H.264, H.265 or MJPEG. Choose one of those in the camera.")
    describer = _Describer(codec, stream.codec_context.extradata or b"")
    timed = "jpeg" not in container.format.name
    picture, t, deadline = None, 0.0, time.monotonic() + _KEYFRAME_PATIENCE * patience
    for packet in _video(container, stream, patience):
        if timed and packet.pts is None:
            continue
        t = float((packet.pts or 0) * stream.time_base) if timed else max(time.monotonic(), t + 0.01)
        data, keyframe = bytes(packet), False
        if (packet.is_keyframe or codec == "mjpeg") and (described := describer.keyframe(data)):
            (data, picture), keyframe = described, True
            deadline = time.monotonic() + _KEYFRAME_PATIENCE * patience
        if time.monotonic() > deadline:
            raise StreamError("The camera sends no keyframes. Shorten its I-frame interval.")
        if picture:
            yield Packet(data, t, time.time(), keyframe, picture)


def _video(
    container: av.container.InputContainer, stream: av.VideoStream, patience: float
) -> Iterator[av.Packet[av.stream.Stream]]:
    """With start codes, as RTSP has them. Sound that goes on does not hide a picture that has stopped."""
    codec = stream.codec_context
    framed = codec.name != "mjpeg" and (codec.extradata or b"").startswith(b"\x01")
    convert = BitStreamFilterContext(f"{codec.name}_mp4toannexb" if framed else "null", stream)
    latest = time.monotonic()
    for packet in container.demux():
        if packet.stream_index == stream.index and packet.size:
            yield from convert.filter(packet)
            latest = time.monotonic()
        elif time.monotonic() - latest > patience:
            raise StreamError(STALLED)


class _Describer:
    """What a stream announced when it opened goes stale when someone changes the camera's resolution."""

    def __init__(self, codec: str, announced: bytes) -> None:
        self._codec = codec
        self._parameters = self._parameters_in(announced)
        self._picture: Picture | None = None

    def _parameters_in(self, data: bytes) -> list[bytes]:
        return _PARAMETER_SETS[self._codec].findall(data) if self._codec in _PARAMETER_SETS else []

    def keyframe(self, data: bytes) -> tuple[bytes, Picture] | None:
        """The frame with all that a decoder needs to start from it, or None if it is damaged."""
        own = self._parameters_in(data)
        if len(own) < 2:
            data = b"".join(b"\0" + each for each in self._parameters) + data
        elif own != self._parameters:
            self._parameters, self._picture = own, None
        if self._picture is None or self._codec == "mjpeg":
            self._picture = self._measure(data)
        return self._picture and (data, self._picture)

    def _measure(self, data: bytes) -> Picture | None:
        try:
            if self._codec == "mjpeg":
                return Picture("mjpeg", *Image.open(io.BytesIO(data), formats=["JPEG"]).size, False)
            frame = decode(self._codec, data)
        except av.FFmpegError, OSError, IndexError, Image.DecompressionBombError:
            return None
        plays = self._codec == "h264" and frame.format.name in ("yuv420p", "yuvj420p")
        return Picture(self._codec, frame.width, frame.height, plays)


def decode(codec: str, keyframe: bytes) -> av.VideoFrame:
    decoder = av.VideoCodecContext.create(codec, "r")
    assert isinstance(decoder, av.VideoCodecContext)
    decoder.thread_count = 1
    decoder.options = {"max_pixels": str(MAX_VIDEO_PIXELS), "flags2": "+showall"}
    return [*decoder.decode(av.Packet(keyframe)), *decoder.decode(None)][0]
