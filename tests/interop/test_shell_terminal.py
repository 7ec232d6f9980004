"""The shell at a terminal, judged by what an emulator shows."""

import os
import pty
import select
import signal
import subprocess
import termios
from contextlib import ExitStack, closing, suppress

import pyte
import pytest

from broker import KOINE, PATIENCE_SECONDS, wait_until
from shell import URI, broker_option

COLUMNS = 60
CONTROL_A, CONTROL_C, CONTROL_D, LEFT, UP = "\x01", "\x03", "\x04", "\x1b[D", "\x1b[A"


class Terminal:
    def __init__(self, broker, home):
        self.keyboard, self.device = pty.openpty()
        termios.tcsetwinsize(self.device, (200, COLUMNS))
        self.screen = pyte.Screen(COLUMNS, 200)
        self._stream = pyte.ByteStream(self.screen)
        self.process = subprocess.Popen(
            ["setsid", "--ctty", KOINE, "shell", *broker_option(broker)],
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
            env={"PATH": os.environ["PATH"], "TERM": "xterm", "HOME": str(home)},
        )
        self.wait_for_line("")

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def text(self):
        """The screen as one string, in which a wrapped line is whole."""
        with suppress(OSError):
            while select.select([self.keyboard], [], [], 0)[0]:
                self._stream.feed(os.read(self.keyboard, 65536))
        return "".join(self.screen.display).rstrip()

    def wait_for(self, text):
        wait_until(lambda: text in self.text(), f"the screen to show {text}")

    def wait_for_line(self, typed):
        """Waits until the last thing on the screen is the prompt, at a row's start, and `typed`."""
        line = f"> {typed}".rstrip()

        def is_shown():
            text = self.text()
            return text.endswith(line) and (len(text) - len(line)) % COLUMNS == 0

        wait_until(is_shown, f"the screen to end with {line}")

    def enter(self, line, answer):
        self.type(line + "\r")
        self.wait_for(answer)
        self.wait_for_line("")

    def close(self):
        self.process.kill()
        self.process.wait()
        print(*(row for row in self.screen.display if row.strip()), sep="\n")
        os.close(self.keyboard)
        os.close(self.device)


@pytest.fixture
def start_terminal(broker, tmp_path):
    with ExitStack() as cleanup:
        yield lambda: cleanup.enter_context(closing(Terminal(broker, tmp_path)))


@pytest.fixture
def terminal(start_terminal):
    """One that has the queue open."""
    started = start_terminal()
    started.enter("start", "session.start")
    started.enter(f"open uri={URI} flags=read,write", "openQueueSync")
    return started


@pytest.mark.parametrize("size", [5, COLUMNS - 3, COLUMNS - 2, COLUMNS - 1, 2 * COLUMNS + 10])
@pytest.mark.parametrize("cursor_keys", ["", CONTROL_A])
def test_output_goes_above_a_half_typed_line(terminal, open_shell, size, cursor_keys):
    typed = "z" * size
    terminal.type(typed + cursor_keys)
    terminal.wait_for_line(typed)

    open_shell("write").post("a")

    terminal.wait_for("type = PUSH")
    terminal.wait_for_line(typed)
    assert terminal.text().count("z") == size
    assert 'result = "SUCCESS (0)" ])' in terminal.text()
    terminal.type("!")
    terminal.wait_for_line("!" + typed if cursor_keys else typed + "!")


def test_a_line_can_be_edited_in_any_script(terminal):
    terminal.enter(f'post uri={URI} payload=["caféx"]{LEFT}{LEFT}\x7fя', "session.post")
    terminal.enter("list", "= 'caféя'")


def test_pasted_lines_run_in_order(terminal):
    terminal.type(f'> post uri={URI} payload=["a"]\r> post uri={URI} payload=["b"]\r> list\r')
    terminal.wait_for("listing: 2 messages")


def test_the_line_is_drawn_again_after_a_suspension(terminal):
    terminal.type("lis")
    terminal.wait_for_line("lis")
    terminal.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, terminal.process.pid, os.WSTOPPED)
    os.write(terminal.device, b"\n$ fg\n")
    terminal.process.send_signal(signal.SIGCONT)
    terminal.wait_for("$ fg")
    terminal.wait_for_line("lis")
    terminal.enter("t", "listing: 0 messages")


def test_tab_completes_commands_keys_and_open_queues(terminal):
    terminal.type("con\t")
    terminal.wait_for_line("confi")
    terminal.type("\t")
    terminal.wait_for("confirm  configure")
    terminal.wait_for_line("confi")
    terminal.type("r\tu\t\t\t")
    terminal.wait_for_line(f'confirm uri="{URI}" guid=')


def test_history_outlives_the_shell_and_is_shared(start_terminal):
    first, second = start_terminal(), start_terminal()
    first.enter("help close", "close:")
    second.enter("help stop", "stop:")
    first.type(UP)
    first.wait_for_line("help close")

    later = start_terminal()
    later.type(UP + UP)
    later.wait_for_line("help close")


def test_control_c_drops_the_line_or_ends_the_command(terminal):
    terminal.type("nonsense")
    terminal.wait_for_line("nonsense")
    terminal.type(CONTROL_C)
    terminal.wait_for_line("")
    terminal.type(f"batch-post uri={URI}\r")
    terminal.wait_for("--> Posting messages")
    terminal.type(CONTROL_C)
    terminal.wait_for("Stopped after")
    terminal.enter("list", "Unconfirmed message listing")
    assert "Unknown command" not in terminal.text()


@pytest.mark.parametrize("ending", ["control-d", "signal"])
def test_leaving_disconnects_and_restores_the_terminal(terminal, ending):
    if ending == "signal":
        terminal.process.send_signal(signal.SIGTERM)
    else:
        terminal.type(CONTROL_D)
    terminal.wait_for("DISCONNECTED")
    assert terminal.process.wait(PATIENCE_SECONDS) == 0
    local_modes = termios.tcgetattr(terminal.keyboard)[3]
    assert local_modes & termios.ECHO
    assert local_modes & termios.ICANON
