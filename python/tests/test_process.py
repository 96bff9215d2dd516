"""Threads, signals, `fork` and the command."""

import json
import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import whospoke

COMMAND = Path(sys.executable).with_name("whospoke")


@pytest.fixture(scope="module")
def endless(samples):
    """Forty hours that take no memory. A call that could not be stopped would run for minutes."""
    return np.broadcast_to(samples[:1], 40 * 3600 * 16000)


def test_progress_rises_from_0_to_1_on_the_callers_thread(samples):
    calls = []
    whospoke.diarize(np.tile(samples, 10), 16000, progress=lambda done: calls.append((done, threading.get_ident())))
    shares, threads = zip(*calls, strict=True)
    assert (shares[0], shares[-1], set(threads)) == (0, 1, {threading.get_ident()})
    assert list(shares) == sorted(set(shares))


def test_another_thread_runs_meanwhile_and_its_ctrl_c_stops_the_work(endless):
    under_way, shares = threading.Event(), []

    def progress(done):
        shares.append(done)
        if done > 0:
            under_way.set()

    threading.Thread(target=lambda: under_way.wait() and signal.raise_signal(signal.SIGINT), daemon=True).start()
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        whospoke.diarize(endless, 16000, progress=progress)
    signal.signal(signal.SIGINT, usual)
    assert shares[-1] < 0.3


def test_an_error_in_the_callback_stops_the_work(endless):
    with pytest.raises(ZeroDivisionError):
        whospoke.diarize(endless, 16000, progress=lambda done: 1 / (done == 0))


def test_threads_and_forked_children_agree_with_their_parent(found, sample):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(whospoke.diarize, [sample] * 3)) == [found] * 3
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(whospoke.diarize, [sample] * 2).get(timeout=300) == [found] * 2


def test_the_command_is_the_binary(sample, binary):
    for arguments in (["diarize", sample], ["--version"], ["count", "--help"]):
        assert subprocess.check_output([COMMAND, *arguments], text=True) == binary(*arguments)
    assert binary("--version") == f"whospoke {whospoke.__version__}\n"
    for arguments, status in ((["diarize", "missing.wav"], 1), (["diarize", "--wrong"], 2)):
        failed = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
        assert (failed.returncode, len(failed.stderr.splitlines())) == (status, 1)


def test_ctrl_c_ends_the_commands_stream_in_good_order(samples):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "listen", "--rate", "16000"], **pipes) as child:
        child.stdin.write(samples[:80000].tobytes())
        child.stdin.flush()
        assert json.loads(child.stdout.readline())["speaker"] == "S1"
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=300) == 0


def test_import_needs_only_numpy():
    code = "import sys, whospoke; print(sorted({'pandas', 'pyannote', 'typing_extensions'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
