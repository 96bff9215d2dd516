"""The page in Chromium against the binary: its time and memory on an hour of MP3, and its turns on a set.

browser.py BINARY HOUR.wav SET      after `make web`; needs ffmpeg, chromium and playwright, on Linux
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

PAGE = Path(__file__).resolve().parents[2] / "dist/whospoke.html"
WATCH = """() => {
  let last = performance.now();
  window.longest = 0;
  setInterval(() => { longest = Math.max(longest, performance.now() - last); last = performance.now(); }, 20);
}"""


def tab_megabytes() -> float:
    """Of the largest process that draws a page, whose workers run in it."""
    rows = subprocess.check_output(["ps", "-ww", "-eo", "rss,args"], text=True).splitlines()
    return max(int(row.split()[0]) for row in rows if "--type=renderer" in row) / 1000


def diarize(page: Page, audio: Path) -> tuple[float, float]:
    """The seconds until the editor is there, and the most MB."""
    page.evaluate("window.editor = undefined")
    started, most = time.monotonic(), 0.0
    page.set_input_files("#files", audio)
    while not page.evaluate("Boolean(window.editor)"):
        assert not page.inner_text("#trouble"), page.inner_text("#trouble")
        most = max(most, tab_megabytes())
        time.sleep(0.2)
    return time.monotonic() - started, max(most, tab_megabytes())


def main(binary: str, hour: Path, recordings: Path, work: Path) -> None:
    subprocess.check_call(["ffmpeg", "-v", "error", "-i", hour, "-ar", "44100", "-ac", "2", mp3 := work / "hour.mp3"])
    started = time.monotonic()
    subprocess.check_call([binary, "diarize", mp3, "-qj1"], stdout=subprocess.DEVNULL)
    native = time.monotonic() - started
    subprocess.check_call([binary, "diarize", recordings, "-q", "-o", work / "binary"])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(PAGE.as_uri())
        page.evaluate(WATCH)
        seconds, megabytes = diarize(page, mp3)
        print(
            f"An hour of MP3 takes {seconds:.1f} s, {seconds / native:.1f} times the binary's, in {megabytes:.0f} MB."
        )
        print(f"Its longest stall is {page.evaluate('longest'):.0f} ms. It has {PAGE.stat().st_size / 1e6:.1f} MB.")
        for audio in sorted(recordings.glob("*.wav")):
            diarize(page, audio)
            with page.expect_download() as saved:
                page.click("#save")
            saved.value.save_as(work / "page" / saved.value.suggested_filename)
    words: list[str | Path] = [binary, "score", "--ref", work / "binary", "--hyp", work / "page", "--format", "json"]
    total = json.loads(subprocess.check_output(words))["total"]
    print(
        f"Against the binary's turns its DER is {total['der']:.2%}, and {total['count_accuracy']:.0%} of counts agree."
    )


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), Path(folder))
