"""Headless Chromium and Firefox behind one small interface, with real pointer and key events."""

import os
import shutil
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from playwright.sync_api import Page, sync_playwright

Point = tuple[float, float]
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
FIREFOX_KEYS = {
    "ArrowLeft": Keys.ARROW_LEFT,
    "ArrowRight": Keys.ARROW_RIGHT,
    "ArrowDown": Keys.ARROW_DOWN,
    "Escape": Keys.ESCAPE,
    "Shift": Keys.SHIFT,
    "Enter": Keys.ENTER,
    "Control": Keys.CONTROL,
}
CATCH_ERRORS = """window.faults = []; onerror = (fault) => faults.push(fault);
    onunhandledrejection = (event) => faults.push(`${event.reason}`); 0"""


class Browser(ABC):
    downloads: Path

    @abstractmethod
    def _open(self, url: str) -> None: ...

    @abstractmethod
    def ask(self, expression: str) -> Any:
        """The value of a script's last expression, awaited."""

    @abstractmethod
    def drag(self, *points: Point, key: str = "") -> None:
        """Presses at the first point and lets go at the last, after pressing any `key`."""

    @abstractmethod
    def press(self, *keys: str) -> None:
        """All at once."""

    @abstractmethod
    def choose_file(self, selector: str, path: Path) -> None: ...

    @abstractmethod
    def resize(self, width: int) -> None: ...

    def open(self, url: str, afresh: bool = True) -> None:
        """`afresh`, the corrections that the browser keeps are dropped."""
        self.check_faults()
        if afresh:
            self._open(url)
            self.ask("window.editor?.close(); localStorage.clear()")
        self._open(url)
        self.ask(CATCH_ERRORS)

    def check_faults(self) -> None:
        assert not (faults := self.ask("window.faults")), faults

    def point(self, selector: str, share: float = 0.5) -> Point:
        """At this share of an element's width."""
        corner = f"box = document.querySelector({selector!r}).getBoundingClientRect()"
        x, y = self.ask(f"{{ const {corner}; [box.x + {share} * box.width, box.y + box.height / 2] }}")
        return x, y

    def click(self, selector: str, share: float = 0.5) -> None:
        self.drag(self.point(selector, share))

    def text(self, selector: str) -> str:
        return str(self.ask(f"document.querySelector({selector!r}).innerText"))

    def wait(self, condition: str) -> None:
        deadline = time.monotonic() + 60
        while not self.ask(condition):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.05)

    def type(self, text: str, last: str = "Enter") -> None:
        for key in [*text, last]:
            self.press(key)

    def download(self, button: str, name: str) -> str:
        (path := self.downloads / name).unlink(missing_ok=True)
        self.click(button)
        deadline = time.monotonic() + 60
        while not (path.exists() and path.stat().st_size):
            assert time.monotonic() < deadline, f"{name} was not saved"
            self.ask("new Promise((done) => setTimeout(done, 50))")
        return path.read_text(errors="replace")


class Chromium(Browser):
    def __init__(self, page: Page, downloads: Path) -> None:
        self.page, self.downloads = page, downloads
        self.remote: list[str] = []
        page.on("download", lambda file: file.save_as(downloads / file.suggested_filename))
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("request", lambda request: self.remote.append(request.url))

    def _open(self, url: str) -> None:
        self.page.goto(url)

    def ask(self, expression: str) -> Any:
        return self.page.evaluate("(script) => (0, eval)(script)", expression)

    def drag(self, *points: Point, key: str = "") -> None:
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=3)
        if key:
            self.press(key)
        self.page.mouse.up()

    def press(self, *keys: str) -> None:
        self.page.keyboard.press("+".join(keys))

    def choose_file(self, selector: str, path: Path) -> None:
        self.page.set_input_files(selector, path)

    def resize(self, width: int) -> None:
        self.page.set_viewport_size({"width": width, "height": 900})


class Firefox(Browser):
    def __init__(self, session: Marionette, downloads: Path) -> None:
        self.session, self.downloads = session, downloads

    def _open(self, url: str) -> None:
        self.session.navigate(url)

    def ask(self, expression: str) -> Any:
        return self.session.execute_script("return (0, eval)(arguments[0])", [expression], sandbox=None)

    def drag(self, *points: Point, key: str = "") -> None:
        first, *others = ((round(x), round(y)) for x, y in points)
        mouse = self.session.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*first).pointer_down()
        for point in others:
            mouse.pointer_move(*point, duration=50)
        if key:
            mouse.perform()
            self.press(key)
            mouse = self.session.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_up().perform()

    def press(self, *keys: str) -> None:
        keyboard = self.session.actions.sequence("key", "keyboard")
        for key in keys:
            keyboard.key_down(FIREFOX_KEYS.get(key, key))
        for key in reversed(keys):
            keyboard.key_up(FIREFOX_KEYS.get(key, key))
        keyboard.perform()

    def choose_file(self, selector: str, path: Path) -> None:
        self.session.find_element("css selector", selector).send_keys(str(path))

    def resize(self, width: int) -> None:
        self.session.set_window_rect(width=width, height=1000)


def program(*names: str) -> str:
    return next(filter(None, map(shutil.which, names)), None) or sys.exit(f"{names[0]} is not on the PATH")


@contextmanager
def chromium(downloads: Path) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program("chromium"), args=CHROMIUM_FLAGS)
        browser = Chromium(launched.new_page(), downloads)
        yield browser
        local = ("file:", "data:", "blob:", "http://127.0.0.1:")
        assert all(url.startswith(local) for url in browser.remote), "the page asked another site"


@contextmanager
def loudspeaker(folder: Path) -> Iterator[None]:
    """A private sound server that plays into nothing. Firefox does not play without one."""
    socket = folder / "sound.socket"
    modules = ["-L", "module-null-sink", "-L", f"module-native-protocol-unix auth-anonymous=1 socket={socket}"]
    flags = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm", *modules]
    private = os.environ | {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    with subprocess.Popen([program("pulseaudio"), *flags], env=private, stderr=subprocess.DEVNULL) as server:
        try:
            while not socket.exists():
                assert server.poll() is None, "pulseaudio did not start"
                time.sleep(0.05)
            os.environ["PULSE_SERVER"] = f"unix:{socket}"
            yield
        finally:
            server.terminate()


@contextmanager
def firefox(downloads: Path) -> Iterator[Browser]:
    preferences = {"browser.download.dir": str(downloads), "browser.download.folderList": 2}
    preferences |= {"browser.download.alwaysOpenPanel": False, "media.autoplay.default": 0}
    binary, log = program("firefox-esr", "firefox"), str(downloads / "log")
    with loudspeaker(downloads):
        session = Marionette(bin=binary, port=0, headless=True, prefs=preferences, gecko_log=log)
        try:
            session.start_session()
            yield Firefox(session, downloads)
        finally:
            session.cleanup()
