"""The ways in which correcting could lose work or mislead, each tried with real pointer and key events."""

import json
import subprocess
from pathlib import Path

from browsers import Browser

PLAYER = "document.getElementById('player')"
LENGTH = 50.622
TURNS = [(1, 6, "S1"), (5, 12, "S2"), (14, 20, "S3"), (20.5, 20.7, "S2"), (22, 30, "S1"), (30, 46, "S2")]
FIRST_WORDS = ["a", "b", "café", "d", "e", "f"]
Turns = list[tuple[float, float, str]]


def turn(start: float) -> str:
    return f'.speaker:not(.reference) .turn[data-start="{start:g}"]'


def word(index: int) -> str:
    return f'[data-word="{index}"]'


def seek(browser: Browser, time: float) -> None:
    browser.ask(f"{PLAYER}.pause(); {PLAYER}.currentTime = {time}")
    browser.wait(f"!{PLAYER}.seeking")


def type_name(browser: Browser, label: str, name: str, last: str = "Enter") -> None:
    browser.click(f'[aria-label="Name of {label}"]')
    browser.press("Control", "a")
    browser.type(name, last)


class Editor:
    """`folder` has the sample as talk.wav. From 14 s there is a word each second, and from 30 s a cue each half."""

    def __init__(self, browser: Browser, binary: str, folder: Path) -> None:
        self.browser, self.binary, self.folder = browser, binary, folder
        spoken = [{"word": f" {own}", "start": 14 + i, "end": 14.9 + i} for i, own in enumerate(FIRST_WORDS)]
        spoken += [{"word": " So.", "start": 30 + i / 2, "end": 30.4 + i / 2} for i in range(32)]
        (folder / "spoken.json").write_text(json.dumps({"words": spoken}))
        (folder / "edit.txt").write_text("".join(f"{start}\t{end}\t{who}\n" for start, end, who in TURNS))

    def open(self, *flags: str) -> Browser:
        flags = flags or ("--turns", "edit.txt", "--transcript", "spoken.json")
        subprocess.check_call([self.binary, "report", "talk.wav", "-qo", "edit.html", *flags], cwd=self.folder)
        self.browser.open((self.folder / "edit.html").as_uri())
        return self.browser

    def saved(self) -> Turns:
        work = json.loads(self.browser.download("#save-json", "talk.turns.json"))
        return [(own["start"], own["end"], own["speaker"]) for own in work["turns"]]

    def rows(self) -> list[str]:
        return list(self.browser.ask("[...document.querySelectorAll('#words > :first-child p')].map(p => p.innerText)"))

    def count(self, selector: str) -> int:
        return int(self.browser.ask(f"document.querySelectorAll({selector!r}).length"))

    def time(self) -> float:
        self.browser.wait(f"!{PLAYER}.paused")
        return float(self.browser.ask(f"{PLAYER}.pause(); {PLAYER}.currentTime"))

    def check_all(self) -> None:
        for name in [name for name in vars(Editor) if name.startswith("try_")]:
            getattr(self, name)()

    def try_adding_in_an_empty_place(self) -> None:
        browser = self.open()
        browser.click(turn(14))
        browser.click(".track.speaker:nth-of-type(4)", 13.4 / LENGTH)
        browser.click("#add")
        browser.press(" ")
        assert browser.text("#selection").startswith("S2, 0:13.")
        browser.press("1")
        [(start, end, who)] = set(self.saved()) - set(TURNS)
        assert (round(start), round(end - start, 3), who) == (13, 1, "S1") and len(self.saved()) == len(TURNS) + 1

    def try_giving_a_turn_away_and_back(self) -> None:
        browser = self.open()
        browser.click(turn(5), 0.7)
        seek(browser, 8)
        browser.press("1")
        assert self.saved()[:2] == [(1, 6, "S1"), (5, 12, "S1")]
        assert browser.download("#save", "talk.rttm").startswith("SPEAKER talk 1 1.000 11.000 ")
        browser.press("2")
        assert self.saved() == TURNS

    def try_touching_an_edge(self) -> None:
        browser = self.open()
        for start in (14, 20.5):
            browser.click(turn(start))
            seek(browser, 0)
            x, y = browser.point(".handle.end")
            browser.drag((x, y), (x + 2, y))
            assert 19.9 < self.time() < 23
        assert self.saved() == TURNS

    def try_an_edge_beyond_the_other(self) -> None:
        browser = self.open()
        browser.click(turn(14))
        for time, key in [(25, "["), (3, "]")]:
            seek(browser, time)
            browser.press(key)
            assert "cannot end before" in browser.text("#review")
        assert self.saved() == TURNS

    def try_escape(self) -> None:
        browser = self.open()
        browser.click(turn(22))
        seek(browser, 23)
        browser.drag(browser.point(".handle.end"), browser.point("#tracks", 0.8), key="Escape")
        type_name(browser, "S1", "Ann", "Escape")
        assert self.saved() == TURNS and browser.ask("document.querySelector('.selected').dataset.end") == "30"

    def try_correcting_part_of_a_row(self) -> None:
        browser = self.open()
        browser.click(turn(14))
        seek(browser, 18)
        browser.type("s", "1")
        assert self.rows() == ["S3 0:14 a b café d", "S1 0:18 e f"]
        browser.drag(browser.point(word(1), 0.55), browser.point(word(2), 0.9))
        browser.press("2")
        assert self.rows() == ["S3 0:14 a", "S2 0:15 b café", "S3 0:17 d", "S1 0:18 e f"], self.rows()
        assert (15, 16.9, "S2") in self.saved()

    def try_words_by_keys_alone(self) -> None:
        browser = self.open()
        browser.type("/CAFE")
        assert browser.text("#matches") == "1 of 1"
        browser.press("Escape")
        browser.type("t<i>")
        browser.press("Shift", "ArrowRight")
        browser.press("1")
        browser.press("Escape")
        browser.type("rAnn")
        assert self.rows() == ["S3 0:14 a b", "Ann 0:16 <i> d", "S3 0:18 e f"], self.rows()
        browser.download("#save-json", "talk.turns.json")
        work = browser.downloads / "talk.turns.json"
        text = subprocess.check_output([self.binary, "label", work, "--turns", work, "--format", "txt"], text=True)
        assert "[00:00:16] Ann: <i> d\n" in text, text

    def try_a_digit_after_playing_on(self) -> None:
        browser = self.open()
        browser.click(turn(1), 0.1)
        browser.ask(f"{PLAYER}.currentTime = 23")
        browser.wait("document.getElementById('selection').innerText.startsWith('S1, 0:22')")
        browser.press("3")
        assert set(self.saved()) - set(TURNS) == {(22, 30, "S3")}

    def try_browsing_the_speakers(self) -> None:
        browser = self.open()
        browser.click(turn(14))
        seek(browser, 15)
        for key in ("g", "ArrowDown", "ArrowDown", "ArrowDown", "Escape"):
            browser.press(key)
        assert self.saved() == TURNS
        for key in ("g", "ArrowDown", "Enter"):
            browser.press(key)
        assert (14, 20, "S2") in self.saved()

    def try_coming_back(self) -> None:
        browser = self.open()
        for start, key in [(14, "1"), (22, "c")]:
            browser.click(turn(start))
            seek(browser, start + 1)
            browser.press(key)
        browser.open((self.folder / "edit.html").as_uri(), afresh=False)
        assert self.count(".turn.checked") == 2 and (14, 20, "S1") in (corrected := self.saved())
        (work := self.folder / "work.json").write_bytes((browser.downloads / "talk.turns.json").read_bytes())
        self.open().ask("document.getElementById('work-file').hidden = false")
        assert not self.count(".turn.checked")
        browser.choose_file("#work-file", work)
        browser.wait("document.querySelectorAll('.turn.checked').length === 2")
        assert self.saved() == corrected
        self.open("--turns", work.name, "--transcript", work.name)
        assert (
            self.count(".turn.checked") == 2 and self.saved() == corrected and self.rows()[0].startswith("S1 0:14 a b")
        )

    def try_following_the_words(self) -> None:
        browser = self.open()
        browser.click(word(3), 0.8)
        assert 17 <= self.time() < 18.5
        browser.press(" ")
        browser.ask(f"{PLAYER}.currentTime = 44")
        browser.wait("document.getElementById('words').scrollTop > 300")
        assert self.count("#words:hover .spoken") == 1
        browser.wait(f"{PLAYER}.currentTime > 46.5")
        assert not self.count(".spoken")

    def try_what_the_page_says(self) -> None:
        (self.folder / "late.srt").write_text("1\n00:09:00,000 --> 00:09:01,000\nHello\n")
        browser = self.open("--name", "S1=Ann", "--name", "S2=Ann", "--transcript", "late.srt", "--ref", "edit.txt")
        assert browser.text("#headline").startswith("2 speakers (after two were given one name)")
        assert browser.ask("document.getElementById('posterior').hidden") and "far from any" in browser.text(
            "#warnings"
        )
        browser.type("e", "e")
        assert self.count(".fault .visited") == 2

    def try_a_narrow_window(self) -> None:
        browser = self.browser
        # A frame, since Firefox makes no window so narrow.
        self.open()
        page = (self.folder / "edit.html").read_text().replace("&", "&amp;").replace('"', "&quot;")
        (self.folder / "narrow.html").write_text(f'<iframe width=390 height=800 srcdoc="{page}"></iframe>')
        browser.open((self.folder / "narrow.html").as_uri())
        boxes = "[...frames[0].document.querySelectorAll({!r})]"
        boxes += ".map(own => own.getBoundingClientRect()).filter(box => box.width)"
        browser.wait(f"{boxes.format('.turn')}.length > 0")
        [lanes, words, controls] = (
            browser.ask(f"{boxes.format(own)}[0].toJSON()") for own in ("#tracks", "#words", "#controls")
        )
        assert lanes["top"] < words["top"] < controls["top"] and controls["height"] < 120, (lanes, words, controls)
        assert browser.ask(
            f"{boxes.format('button, input, .track.speaker')}.every(box => box.height >= 44 && box.width >= 44)"
        )
        assert browser.ask("frames[0].document.documentElement.scrollWidth <= 390")
