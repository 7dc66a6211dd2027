"""The window: events in, frames at the game's own rate, and pictures out."""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pygame

from tetrace.engine.parts.buttons import Button
from tetrace.errors import TetraceError
from tetrace.tools.play import panel
from tetrace.tools.play.controls import SLOTS, Controls
from tetrace.tools.play.session import Session

POLL = 1 / 120  # seconds: the longest wait before events are looked at again
LONGEST_LAG = 0.1  # seconds; after a longer hold-up the game goes on, and does not race to catch up
REWIND_SPEED = 2
KEY_REPEAT = 400, 60  # milliseconds before, and between
USUAL_SCALE = 3
_LINUX_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY")
_UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")  # SDL falls back on these


def _start_display() -> bool:
    chosen = os.environ.get("SDL_VIDEODRIVER")
    if sys.platform == "linux" and not (chosen or any(map(os.environ.get, _LINUX_DISPLAYS))):
        return False  # SDL would try Wayland, whose library prints an error of its own
    try:
        pygame.display.init()
    except pygame.error:
        return False
    driver = pygame.display.get_driver()
    if driver == "x11":  # SDL would copy each picture through OpenGL, which with no GPU takes 8 ms
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    return driver == chosen or driver not in _UNSEEN_DRIVERS


@contextmanager
def display() -> Iterator[None]:
    """Start pygame's display, if there is one, and close it at the end."""
    try:
        if not _start_display():
            raise TetraceError("there is no display to open a window on")
        yield
    except pygame.error as error:
        raise TetraceError(f"the window failed: {error}") from None
    finally:
        pygame.quit()


class Window:
    """A session on the screen. Call `update` and `wait` in turn for as long as it is `open`."""

    def __init__(self, session: Session, scale: int | None, keys: Mapping[str, str]) -> None:
        self.session, self.controls, self.open = session, Controls(keys), True
        variant = session.game.variant
        self._bits = {name.lower(): int(bit) for name, bit in Button.__members__.items()}
        self._bits["drop"] = int(variant.rules[0].hard_button)
        self._key_names = {
            control: name
            for control, name in self.controls.names.items()
            if self._bits.get(control) != 0
        }
        self._tapped = 0  # buttons pressed since the last frame, which count even if let go again
        self._due = time.perf_counter()  # when the next frame is to be played

        height, width, _ = panel.draw(session, 0, self._key_names).shape
        across, down = pygame.display.get_desktop_sizes()[0]
        scale = scale or max(min(USUAL_SCALE, across // width, down // height), 1)
        self._screen = pygame.display.set_mode((width * scale, height * scale))
        pygame.display.set_caption(f"tetrace: {variant.name}")
        pygame.key.set_repeat(*KEY_REPEAT)
        pygame.key.stop_text_input()  # or an input method may swallow keys
        self._draw()

    @property
    def _held(self) -> int:
        held = 0
        for control in self.controls.held:
            held |= self._bits.get(control, 0)
        return held

    def update(self, now: float) -> None:
        """Obey the events so far, play the frames that are due, and draw."""
        session, events = self.session, pygame.event.get()
        for event in events:
            self._obey(event)
        if session.paused or now - self._due > LONGEST_LAG:
            self._due = now
        played = False
        while self._due <= now and self.open and not session.paused:
            self._due += 1 / session.frame_rate
            played = True
            if "rewind" in self.controls.held:
                session.rewind(REWIND_SPEED)
            else:
                # A game with no clock reads keystrokes, so a key acts again only as it repeats.
                held = self._held if session.game.variant.has_clock else 0
                session.advance(held | self._tapped)
            self._tapped = 0
        if played or events:
            self._draw()

    def wait(self) -> None:
        """Sleep until the next frame is due, or events should be looked at."""
        left = POLL if self.session.paused else self._due - time.perf_counter()
        time.sleep(min(max(left, 0), POLL))

    def _obey(self, event: pygame.Event) -> None:
        session = self.session
        control, repeat = self.controls.read(event)
        if event.type == pygame.QUIT or control == "quit":
            self.open = False
        elif event.type == pygame.KEYDOWN and event.key in SLOTS:
            (session.save if event.mod & pygame.KMOD_SHIFT else session.load)(SLOTS[event.key])
        elif control in self._bits:
            if not session.paused and not (repeat and session.game.variant.has_clock):
                self._tapped |= self._bits[control]
        elif control == "advance":
            if session.paused:
                session.advance(self._held)
            session.paused, self._tapped = True, 0
        elif control == "rewind" and session.paused:
            session.rewind(1)
        elif control == "restart":
            session.rewind(session.game.frame)
        elif control == "pause" and not repeat:
            session.paused, self._tapped = not session.paused, 0
        elif control in ("slower", "faster") and not repeat:
            session.change_speed(1 if control == "faster" else -1)

    def _draw(self) -> None:
        pixels = panel.draw(self.session, self._held, self._key_names)
        image = pygame.image.frombuffer(pixels.data, pixels.shape[1::-1], "RGB")
        pygame.transform.scale(image.convert(self._screen), self._screen.size, self._screen)
        pygame.display.flip()
