"""Drives the report in headless Chromium.

check_report.py BINARY      needs playwright, and chromium on the PATH
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
HOSTILE = "<img src=x onerror=alert(1)>"
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--mute-audio"]


def time_of(page: Page) -> float:
    return float(page.evaluate("document.getElementById('player').currentTime"))


def check_player(page: Page, starts: list[float]) -> None:
    turn = page.locator(".track.speaker").nth(1).locator(".turn").nth(1)
    start, end = (float(turn.get_attribute(f"data-{edge}") or "") for edge in ("start", "end"))
    turn.click()
    expect(page.locator("#play")).to_have_text("Pause")
    assert start < time_of(page) < end
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")
    place = starts.index(start)
    for key, target in [("ArrowRight", place + 1), ("ArrowLeft", place), ("ArrowLeft", place - 1)]:
        page.keyboard.press(key)
        assert abs(time_of(page) - starts[target]) < 0.002, (key, time_of(page))
    width = page.evaluate("document.getElementById('tracks').clientWidth")
    page.keyboard.press("+")
    assert abs(page.evaluate("document.getElementById('tracks').clientWidth") - 2 * width) <= 1


def check_names(page: Page, rttm: str) -> None:
    page.get_by_label("Name of S2").fill(HOSTILE)
    expect(page.locator("#talk")).to_contain_text(HOSTILE)
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.path().read_text() == rttm.replace(" S2 ", f" {HOSTILE.replace(' ', '_')} ")
    expect(page.locator("h1")).to_have_text(HOSTILE.replace(" ", "_"))
    expect(page.locator(".label.reference").first).to_have_text("</script><img>")
    expect(page.locator("img")).to_have_count(0)


def main(binary: str) -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        audio, reference, report = (Path(folder, name) for name in (f"{HOSTILE}.wav", "ref.rttm", "report.html"))
        shutil.copy(FIXTURES / "conversation.wav", audio)
        reference.write_text((FIXTURES / "conversation.rttm").read_text().replace("ljspeech", "</script><img>"))
        subprocess.check_call([binary, "report", audio, "--ref", reference, "-o", report])
        rttm = subprocess.check_output([binary, "diarize", audio], text=True)

        page = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
        complaints: list[str] = []
        requests: list[str] = []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        expect(page.locator("#headline")).to_contain_text("3 speakers")
        check_player(page, [float(line.split()[3]) for line in rttm.splitlines()])
        check_names(page, rttm)
        assert not complaints, complaints
        assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [report.as_uri()]
    print("The report plays, renames and saves, with no console message and no request.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
