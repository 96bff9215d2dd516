"""Drives the page that diarizes in headless Chromium and Firefox, from the first drop to a Word file.

page.py BINARY      after `make web`; needs what report.py needs, and python-docx
"""

import base64
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import docx
from browsers import Browser, Chromium, chromium, firefox
from editor import PLAYER, seek, type_name, word

ROOT = Path(__file__).resolve().parents[2]
PAGE, SAMPLE = ROOT / "dist/whospoke.html", ROOT / "fixtures/conversation.wav"
WORDS = [{"word": "<img/src=x>", "start": 2, "end": 3}, {"word": "there.", "start": 3, "end": 4}]
WORDS += [{"word": "Hi.", "start": 9, "end": 10}]
IS_IDLE = "document.getElementById('busy').hidden"


def drop(browser: Browser, files: dict[str, bytes]) -> None:
    coded = json.dumps({name: base64.b64encode(own).decode() for name, own in files.items()})
    browser.ask(f"""{{
      const dataTransfer = new DataTransfer();
      for (const [name, text] of Object.entries({coded}))
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), (own) => own.charCodeAt(0))], name));
      document.dispatchEvent(Object.assign(new Event('drop', {{ cancelable: true }}), {{ dataTransfer }}));
    }}""")


def check_refusals(browser: Browser) -> None:
    needs_ffmpeg = (ROOT / "fixtures/formats/gsm.wav").read_bytes()
    for content, cause in [(b"", "it is empty"), (b"RIFF" + bytes(99), "cannot be decoded"), (needs_ffmpeg, "ffmpeg")]:
        drop(browser, {"<b>.wav": content})
        browser.wait(IS_IDLE)
        assert browser.text("#trouble").startswith("<b>.wav: ") and cause in browser.text("#trouble")
    drop(browser, {"talk.wav": SAMPLE.read_bytes()})
    browser.ask("document.getElementById('stop').click()")
    browser.wait(IS_IDLE)
    assert not browser.text("#stage") and not browser.text("#trouble")


def save_as(browser: Browser, place: int, name: str) -> str:
    browser.click("#more")
    return browser.download(f"#menu :nth-child({place})", name)


def check_work(browser: Browser, binary: str) -> None:
    drop(browser, {"my talk.wav": SAMPLE.read_bytes(), "words.json": json.dumps({"words": WORDS}).encode()})
    browser.wait(f"{IS_IDLE} && {PLAYER}?.readyState > 0")
    ours = json.loads(browser.download("#save-json", "my_talk.turns.json"))
    theirs = json.loads(subprocess.check_output([binary, "diarize", SAMPLE, "--format", "json"]))
    for a, b in zip(ours["turns"], theirs["turns"], strict=True):
        assert a["speaker"] == b["speaker"] and abs(a["start"] - b["start"]) + abs(a["end"] - b["end"]) < 0.041
    assert abs(browser.ask(f"{PLAYER}.duration") - theirs["duration"]) < 0.002

    type_name(browser, "S1", "<Ann>")
    browser.click(word(1), 0.7)
    seek(browser, 3.5)
    browser.type("w", "3")
    browser.open(PAGE.as_uri(), afresh=False)
    browser.wait("document.getElementById('words')?.innerText.includes('<Ann>')")
    save_as(browser, 1, "my_talk.docx")
    turns = [own.text for own in docx.Document(str(browser.downloads / "my_talk.docx")).paragraphs[-3:]]
    assert turns == ["<Ann>: [00:00:02] <img/src=x>", "S3: [00:00:03] there.", "S2: [00:00:09] Hi."], turns
    extensions = ["txt", "md", "csv", "csv", "srt", "vtt", "eaf", "TextGrid", "json", "json"]
    assert all("there." in save_as(browser, place, f"my_talk.{own}") for place, own in enumerate(extensions, 2))
    assert not browser.ask("document.images.length")

    work = browser.download("#save-json", "my_talk.turns.json")
    browser.click("#count", 0.2)
    browser.press("2")
    browser.click("#again")
    browser.wait("document.getElementById('headline').innerText.startsWith('2 speakers (forced')")
    browser.click("#wipe")
    browser.wait("document.getElementById('trouble').innerText.startsWith('Nothing')")
    browser.open(PAGE.as_uri(), afresh=False)
    browser.ask("new Promise((done) => setTimeout(done, 500))")
    assert not browser.text("#stage") and not browser.ask("localStorage.length")
    drop(browser, {"my talk.wav": SAMPLE.read_bytes(), "my_talk.turns.json": work.encode()})
    browser.wait("document.querySelectorAll('.turn.checked').length === 1")
    assert browser.text("#words").startswith("<Ann> 0:02 <img")


def main(binary: str) -> None:
    assert PAGE.stat().st_size < 8e6
    for launch in (chromium, firefox):
        with tempfile.TemporaryDirectory() as folder, launch(Path(folder)) as browser:
            browser.resize(1400)
            browser.open(PAGE.as_uri())
            check_refusals(browser)
            check_work(browser, binary)
            browser.check_faults()
            if isinstance(browser, Chromium):
                assert all(url == PAGE.as_uri() or url.startswith(("blob:", "data:")) for url in browser.remote)
        print(f"In {launch.__name__}, the page diarizes, keeps corrections, writes documents and is wiped.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
