"""The peers that `bellwether bench` times. Untrained weights cost the same to run, and need no download."""

import os
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import torch

from vision.training.ultralytics_import import import_ultralytics

FRAME = (384, 640)
STRIDE = 5  # of 25 frames a second


def export(folder: str) -> None:
    """By way of ONNX, since Ultralytics' own route to OpenVINO needs a tracer that torch has dropped."""
    import onnx
    import openvino
    import yaml

    os.chdir(folder)
    for name, size in (("yolo11n", FRAME), ("yolo11n-cls", 224)):
        if not (metadata := Path(f"{name}_openvino_model/metadata.yaml")).exists():
            file = import_ultralytics().YOLO(f"{name}.yaml").export(format="onnx", imgsz=size, simplify=False)
            metadata.parent.mkdir(exist_ok=True)
            openvino.save_model(openvino.convert_model(file), metadata.with_name(f"{name}.xml"))
            metadata.write_text(yaml.dump({item.key: item.value for item in onnx.load(file).metadata_props}))


def track(folder: str, clip: str, animals: str) -> None:
    """Prints how many times faster than the video it ran, from its first frame on."""
    yolo = import_ultralytics().YOLO
    detector = yolo(f"{folder}/yolo11n_openvino_model", "detect")
    classifier = yolo(f"{folder}/yolo11n-cls_openvino_model", "classify")
    quietly, times = {"verbose": False, "device": "cpu"}, []
    for frame in detector.track(
        clip, stream=True, imgsz=FRAME, vid_stride=STRIDE, tracker="bytetrack.yaml", **quietly
    ):
        for number in range(int(animals)):
            classifier(frame.orig_img[100:220, 20 * (number % 20) :][:, :160], imgsz=224, **quietly)
        times.append(time.perf_counter())
    print((len(times) - 1) / STRIDE / (times[-1] - times[0]))


def papers(animals: str) -> None:
    """Prints the milliseconds for one frame: the networks alone, with no depth estimate, cropping or NMS."""
    import timm

    from vision.tags.geometry import VIEW
    from vision.training.litestar.configuration import PAPER
    from vision.training.litestar.network import LiteStarYolo
    from vision.training.tags.paper.crnn import Crnn
    from vision.training.tags.paper.dbnet import DbNet
    from vision.training.tags.paper.small_yolo import SmallYolo

    def pixels(*shape: int) -> Any:
        return torch.randint(256, shape, dtype=torch.uint8)

    count, pose = int(animals), import_ultralytics().YOLO("yolo11m-pose.yaml").model.fuse(verbose=False)
    stages = [
        (LiteStarYolo(PAPER), pixels(1, *FRAME, 4)),
        (pose, torch.rand(1, 3, *FRAME)),
        (timm.create_model("resnet50"), torch.rand(count, 3, 224, 224)),
        (SmallYolo(), pixels(1, *FRAME, 3)),
        (DbNet(False), pixels(count, VIEW, VIEW, 3)),
        (Crnn(), pixels(2 * count, *Crnn.strip[::-1], 3)),
    ]
    torch.set_num_threads(os.process_cpu_count() or 1)  # ultralytics asks for one
    times = []
    with torch.inference_mode():
        for _ in range(5):
            began = time.perf_counter()
            for network, given in stages:
                network.eval()(given)
            times.append(time.perf_counter() - began)
    print(1000 * median(times))


if __name__ == "__main__":
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # OpenVINO then reports nothing
    {job.__name__: job for job in (export, track, papers)}[sys.argv[1]](*sys.argv[2:])
