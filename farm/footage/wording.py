"""Clip times and states, as pages put them."""

from typing import Any

from farm.footage.models import Clip


def clock(seconds: float) -> str:
    """A position in a clip, as players show it."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def length(seconds: float) -> str:
    whole = round(seconds)
    if whole < 60:
        return f"{whole} s" if whole else "under 1 s"
    if whole < 3600:
        return f"{whole // 60} min {whole % 60} s".removesuffix(" 0 s")
    return f"{whole // 3600} h {whole % 3600 // 60} min".removesuffix(" 0 min")


def status_text(clip: Clip) -> str:
    if clip.expired_at:
        return "Video expired"
    if clip.recording and clip.status != Clip.Status.FAILED:
        return "Recording"
    if clip.skipped:
        return f"Analysed up to {clock(clip.analysed_to)}" if clip.analysed_to else "Not analysed"
    if clip.status == Clip.Status.RUNNING:
        if clip.progress is not None:
            return f"Analysing, {clip.progress:.0%}"
        return f"Analysing, at {clock(clip.reached)}" if clip.reached else "Analysing"
    if clip.status == Clip.Status.DONE:
        return f"Cut off at {clock(clip.analysed_to)}" if clip.cut_off else "Analysed"
    return "Failed" if clip.status == Clip.Status.FAILED else "Waiting its turn"


def live_status(clip: Clip) -> dict[str, Any]:
    return {
        "id": clip.pk,
        "status": clip.status,
        "text": status_text(clip),
        "progress": clip.progress,
        "error": clip.error,
        # Differs whenever there are new results to fetch.
        "revision": f"{clip.status}-{clip.analysed_to}",
    }
