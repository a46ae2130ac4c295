"""Has the user's own Tesseract read a picture of a page."""

import os
import re
import shutil
import subprocess
from functools import cache

from crawler.core.errors import PageError, SitemillError


def ocr_languages(option: object) -> str:
    """Check the ``ocr`` option, and give its languages as Tesseract takes them, or nothing if it is off."""
    text = str(option or "").strip()
    if text.lower() in ("", "false", "no", "off", "0"):
        return ""
    wanted = ["eng"] if text.lower() in ("true", "yes", "on", "1") else re.findall(r"[^\s,+]+", text)
    if not shutil.which("tesseract"):
        raise SitemillError("ocr needs the tesseract command on the path: install Tesseract, such as tesseract-ocr")
    if missing := [name for name in wanted if name not in _installed()]:
        raise SitemillError(f"Tesseract has no language {missing[0]!r}; it has: {', '.join(_installed())}")
    return "+".join(wanted)


def recognise(picture: bytes, dpi: int, languages: str) -> str:
    """Give the page in hOCR, which has each word with its place."""
    command = ["tesseract", "stdin", "stdout", "-l", languages, "--dpi", str(dpi), "-c", "tessedit_create_hocr=1"]
    done = subprocess.run(command, input=picture, capture_output=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"})
    if done.returncode:
        raise PageError("ocr-failed", " ".join(done.stderr.decode(errors="replace").split())[-200:])
    return done.stdout.decode(errors="replace")


@cache
def _installed() -> list[str]:
    return subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True).stdout.splitlines()[1:]
