"""A real RTSP server on loopback, cameras that publish to it, and a network that can be broken."""

import base64
import hashlib
import json
import socket
import subprocess
import threading
import time
from contextlib import suppress
from fractions import Fraction
from itertools import count

import av
import numpy as np

from tests.serving import free_port, wait_for

USERNAME = "barn.cam@1"
# No colon, which mediamtx cannot take in a password.
PASSWORD = "p@ss;w/o?r#d%41 &+=\"'\\<é>"


class RtspServer:
    """Anyone may publish. Reading takes the user name and password."""

    def __init__(self, folder):
        self.port = free_port()
        hashed = [
            base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in (USERNAME, PASSWORD)
        ]
        reader = {"user": f"sha256:{hashed[0]}", "pass": f"sha256:{hashed[1]}"}
        settings = {
            **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
            "logLevel": "error",
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "readTimeout": "1h",
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {**reader, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        self._settings = folder / "mediamtx.yml"
        self._settings.write_text(json.dumps(settings))

    def __enter__(self):
        self._process = subprocess.Popen(["mediamtx", self._settings], cwd=self._settings.parent)
        wait_for(self._is_listening, 30)
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()

    def _is_listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def url(self, path):
        return f"rtsp://127.0.0.1:{self.port}/{path}"


class Loop:
    """Pictures encoded once, to be sent over and over."""

    def __init__(self, images, codec="libx264", rate=10, keyframes=5, b_frames=0):
        self.rate, self.codec = rate, {"libx264": "h264", "libx265": "hevc"}[codec]
        self.height, self.width = images[0].shape[:2]
        encoder = av.CodecContext.create(codec, "w")
        encoder.width, encoder.height, encoder.pix_fmt = self.width, self.height, "yuv420p"
        encoder.time_base, encoder.framerate = Fraction(1, rate), rate
        tuning = f"keyint={keyframes}:bframes={b_frames}:b-adapt=0:scenecut=0:open-gop=0:repeat-headers=1"
        encoder.options = {
            "preset": "veryfast",
            f"{codec[3:]}-params": tuning + ":log-level=none" * ("5" in codec),
        }
        packets = []
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts = index
            packets += encoder.encode(frame)
        self.packets = [(bytes(each), each.pts, each.is_keyframe) for each in packets + encoder.encode()]


class Publisher:
    """A camera. Give it another `loop` and it shows that at once, over the same connection."""

    def __init__(self, url, loop):
        self.url, self.loop = url, loop
        self.silent = False  # it keeps the connection and sends nothing
        self._stopping = threading.Event()

    def __enter__(self):
        self._output = av.open(self.url, "w", "rtsp", container_options={"rtsp_transport": "tcp"}, timeout=30)
        self._stream = self._output.add_mux_stream(
            self.loop.codec, width=self.loop.width, height=self.loop.height
        )
        self._output.start_encoding()
        self._stopping.clear()
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._stopping.set()
        self._thread.join()
        with suppress(av.FFmpegError):
            self._output.close()

    def _send(self):
        began, rate, loop, first = time.monotonic(), self.loop.rate, None, 0
        for tick in count():
            if self._stopping.wait(max(began + tick / rate - time.monotonic(), 0)):
                return
            if loop is not self.loop or tick - first == len(loop.packets):
                loop, first = self.loop, tick
            data, shown, is_keyframe = loop.packets[tick - first]
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = self._stream, Fraction(1, rate), is_keyframe
            packet.dts, packet.pts = tick, first + shown + 4
            if not self.silent:
                with suppress(av.FFmpegError):
                    self._output.mux(packet)


class Network:
    """Carries connections to a port. While it is `down` they stay open and nothing gets through."""

    def __init__(self, port):
        self.down = False
        self._target, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *error):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self._target))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        broken = False  # for good, as when a router has forgotten the connection
        with suppress(OSError), source:
            while data := source.recv(65536):
                if not (broken := broken or self.down):
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)
