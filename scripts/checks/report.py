"""Drives the report in headless Chromium and Firefox.

report.py BINARY      needs playwright, marionette_driver, chromium, firefox, pulseaudio and ffmpeg
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
import wave
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from browsers import Browser, chromium, firefox
from editor import PLAYER, Editor, seek, turn, type_name

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
HOSTILE = "<img src=x onerror=alert(1)>"
TURNS = "1\t6\tS1\n5\t12\tS2\n14\t20\tS3\n22\t30\tS1\n"
# In the long recording, the pitch tells the time: it steps up every 2 s, and starts again after 80 s.
LONG, STEP, STEPS, LOWEST_HERTZ, HERTZ = 26 * 60, 2, 40, 400, 50
HEARS_THE_TIME = f"""(async () => {{
  window.ear ??= (() => {{
    const context = new AudioContext();
    const ear = new AnalyserNode(context, {{ fftSize: 4096, smoothingTimeConstant: 0 }});
    context.createMediaElementSource({PLAYER}).connect(ear).connect(context.destination);
    return ear;
  }})();
  const levels = new Float32Array(ear.frequencyBinCount);
  ear.getFloatFrequencyData(levels);
  const pitch = levels.indexOf(Math.max(...levels)) * ear.context.sampleRate / ear.fftSize;
  const steps = {PLAYER}.currentTime / {STEP};
  const isMiddle = Math.abs(steps % 1 - 0.5) < 0.15;
  return isMiddle && Math.round((pitch - {LOWEST_HERTZ}) / {HERTZ}) === Math.floor(steps) % {STEPS};
}})()"""


class Quiet(SimpleHTTPRequestHandler):
    """Like `python -m http.server`, it ignores range requests."""

    def log_message(self, *_: object, **__: object) -> None:
        pass


class Pages:
    def __init__(self, binary: str, folder: Path) -> None:
        self.binary, self.folder = str(Path(binary).resolve()), folder
        shutil.copy(FIXTURES / "conversation.wav", folder / "talk.wav")
        shutil.copy(FIXTURES / "conversation.wav", folder / f"{HOSTILE}.wav")
        (folder / "ref.rttm").write_text((FIXTURES / "conversation.rttm").read_text().replace("john", "</script><img>"))
        (folder / "talk.txt").write_text(TURNS)
        (folder / "words.srt").write_text(f"1\n00:00:15,000 --> 00:00:19,000\nHello {HOSTILE}\n")
        self.found = self.run("diarize", f"{HOSTILE}.wav")
        self.run("report", f"{HOSTILE}.wav", "--ref", "ref.rttm", "-o", "found.html")
        self.run("report", "talk.wav", "--speakers", "2", "--ref", "ref.rttm", "-o", "forced.html")
        self.run("report", "talk.wav", "--turns", "talk.txt", "--transcript", "words.srt", "-o", "given.html")
        self.make_long()

    def run(self, *words: str) -> str:
        return subprocess.check_output([self.binary, *words, "--quiet"], cwd=self.folder, text=True)

    def make_long(self) -> None:
        """An MP3 whose rate varies, since noise comes and goes; and 1,500 turns of 16 people, which overlap."""
        time, rng = np.arange(LONG * 8000) / 8000, np.random.default_rng(0)
        tone = np.sin(2 * np.pi * (LOWEST_HERTZ + HERTZ * (time // STEP % STEPS)) * time)
        with wave.open(str(self.folder / "long.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes((9000 * tone + rng.normal(0, 900, len(time)) * (time % 170 < 60)).astype("<i2").tobytes())
        subprocess.check_call(["ffmpeg", "-v", "error", "-i", "long.wav", "-q:a", "4", "long.mp3"], cwd=self.folder)
        (self.folder / "long.txt").write_text("".join(f"{i}\t{i + 1.2}\tS{i % 16 + 1}\n" for i in range(1500)))
        self.run("report", "long.mp3", "--turns", "long.txt", "-o", "long.html")
        (self.folder / "moved").mkdir()
        shutil.copy(self.folder / "long.html", self.folder / "moved")

    def url(self, name: str) -> str:
        return (self.folder / name).as_uri()


def asks_before_leaving(browser: Browser) -> bool:
    return not browser.ask("dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def check_found(browser: Browser, pages: Pages) -> None:
    browser.open(pages.url("found.html"))
    assert browser.text("#headline").startswith("3 speakers (") and "recording conversation" in browser.text(
        "#warnings"
    )
    starts = [float(line.split()[3]) for line in pages.found.splitlines()]
    browser.click(turn(starts[2]))
    browser.wait("document.getElementById('play').textContent === 'Pause'")
    browser.press(" ")
    assert starts[2] < browser.ask(f"{PLAYER}.currentTime")
    seek(browser, starts[2] + 1)
    for key, target in [("ArrowRight", 3), ("ArrowLeft", 2), ("ArrowLeft", 1)]:
        browser.press(key)
        assert abs(browser.ask(f"{PLAYER}.currentTime") - starts[target]) < 0.002, key
    type_name(browser, "S2", HOSTILE)
    safe = HOSTILE.replace(" ", "_")
    assert HOSTILE in browser.text("#talk") and browser.text("h1") == safe and not browser.ask("document.images.length")

    turns = json.loads(browser.ask("document.getElementById('data').textContent"))["turns"]
    for wanted in sorted(turns, key=lambda turn: turn["confidence"])[:2]:
        browser.click("#doubt")
        assert float(browser.ask("document.querySelector('.selected').dataset.start")) == wanted["start"]
    browser.open(pages.url("forced.html"))
    assert "forced" in browser.text("#headline") and "probability" not in browser.text("#headline")
    browser.press("e")
    assert "confusion" in browser.text("#review") and browser.ask("document.querySelectorAll('.selected').length") == 1


def check_corrections(browser: Browser, pages: Pages) -> None:
    browser.open(pages.url("given.html"))
    assert not asks_before_leaving(browser) and browser.text("#words").startswith("S3 0:15 Hello")
    browser.click(turn(14))
    seek(browser, 15.5)
    browser.press("s")
    browser.press("2")
    assert browser.text("#words").split()[2:4] == ["Hello", "S2"]
    browser.click(turn(22))
    # An edge moves as far as the pointer does, wherever its handle is held.
    (x, y), way = (
        browser.point(".handle.end"),
        browser.point("#tracks", 40 / 50.622)[0] - browser.point(".selected", 1)[0],
    )
    browser.drag((x, y), (x + way, y))
    end = float(browser.ask("document.querySelector('.selected').dataset.end"))
    assert abs(end - 40) < 0.2, end
    browser.press("Control", "z")
    seek(browser, 28)
    browser.press("]")
    type_name(browser, "S1", "Ann Lee")
    type_name(browser, "S3", "Ann Lee")
    assert browser.text("#headline").startswith("2 speakers") and asks_before_leaving(browser)

    wanted = [(1, 6, "Ann Lee"), (5, 12, "S2"), (14, 15.5, "Ann Lee"), (15.5, 20, "S2"), (22, 28, "Ann Lee")]
    saved = json.loads(browser.download("#save-json", "talk.turns.json"))
    assert [(turn["start"], turn["end"], turn["speaker"]) for turn in saved["turns"]] == wanted, saved
    rttm = browser.download("#save", "talk.rttm")
    assert rttm == pages.run("convert", str(browser.downloads / "talk.turns.json")) and not asks_before_leaving(browser)
    browser.click("#undo")
    assert browser.text("#headline").startswith("3 speakers")
    browser.click("#redo")
    pages.run("report", "talk.wav", "--turns", str(browser.downloads / "talk.rttm"), "-o", "again.html")
    browser.open(pages.url("again.html"))
    assert browser.download("#save", "talk.rttm") == rttm


def check_long(browser: Browser, url: str) -> None:
    """The pitch that is heard must be that of the time clicked."""
    browser.open(url)
    browser.wait(f"{PLAYER}.src.startsWith('blob:') && {PLAYER}.readyState > 0")
    for share in (0.9, 0.31, 0.62):
        browser.click(".track.plot", share)
        browser.wait(f"!{PLAYER}.seeking && Math.abs({PLAYER}.currentTime - {share * LONG}) < 30")
        browser.wait(HEARS_THE_TIME)
    browser.press(" ")

    browser.press("+")
    browser.press("+")
    view = "document.getElementById('scroller')"
    start, shown = (f"{view}.{side} / {view}.scrollWidth" for side in ("scrollLeft", "clientWidth"))
    before = browser.ask(f"[{start}, {shown}]")
    assert before[0] > 0.3, before
    browser.resize(900)
    browser.wait(f"innerWidth <= 900 && Math.hypot({start} - {before[0]}, {shown} - {before[1]}) < 0.002")
    browser.resize(1400)


def check_moved(browser: Browser, pages: Pages) -> None:
    [copy] = pages.folder.glob("long.*.wav")
    browser.open(pages.url("moved/long.html"))
    browser.wait("!document.getElementById('no-audio').hidden")
    assert copy.name in browser.text("#no-audio")
    browser.choose_file("#audio-file", pages.folder / "talk.wav")
    browser.wait("document.getElementById('audio-refused').textContent.includes('talk.wav')")
    browser.open(pages.url("moved/long.html"))
    browser.wait("!document.getElementById('no-audio').hidden")
    browser.choose_file("#audio-file", copy)
    browser.wait(f"Math.round({PLAYER}.duration) === {LONG} && document.getElementById('no-audio').hidden")


def check_swapped(browser: Browser, pages: Pages, server: str) -> None:
    """Another recording lies at the linked path."""
    [copy] = pages.folder.glob("long.*.wav")
    shutil.copytree(pages.folder / "moved", pages.folder / "swapped", dirs_exist_ok=True)
    shutil.copy(pages.folder / "talk.wav", pages.folder / "swapped" / copy.name)
    for url in (pages.url("swapped/long.html"), f"{server}/swapped/long.html"):
        browser.open(url)
        browser.wait("document.getElementById('no-audio').innerText.includes('Another recording')")
        browser.press(" ")
        assert browser.ask(f"{PLAYER}.currentTime === 0 && !{PLAYER}.readyState")


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pages = Pages(binary, Path(folder))
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
        # A browser hangs up once it has heard enough.
        server.handle_error = lambda *_: None  # type: ignore[method-assign]
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for launch in (chromium, firefox):
            with launch(Path(tempfile.mkdtemp(dir=folder))) as browser:
                browser.resize(1400)
                check_found(browser, pages)
                check_corrections(browser, pages)
                Editor(browser, pages.binary, pages.folder).check_all()
                check_long(browser, f"http://127.0.0.1:{server.server_port}/long.html")
                check_moved(browser, pages)
                check_swapped(browser, pages, f"http://127.0.0.1:{server.server_port}")
                browser.check_faults()
            print(f"In {launch.__name__}, the report plays, seeks, corrects, saves and reopens.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
