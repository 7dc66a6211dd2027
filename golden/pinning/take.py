"""A game that remembers its buttons, and the players that can take turns at it."""

from random import Random
from typing import Any

import numpy as np

import tetrace
from tetrace.engine.parts.board import fits
from tetrace.engine.parts.buttons import DOWN, LEFT, RIGHT, SELECT, UP, A, B, to_keys
from tetrace.players import new_players, strategy_of
from tetrace.runtime.stepper import stepper_of
from tetrace.tools.simulation.trial import record_player

PAD = (LEFT, RIGHT, DOWN, UP, A, B, SELECT)
LONGEST_WAIT = 3000  # frames; more than any fall or tally
TAP_GAP = 5  # frames; The New Tetris takes 4 to turn


class Take:
    """One attempt at a game. `keywords` are those of `tetrace.new`."""

    def __init__(self, variant: tetrace.Variant, random: Random, **keywords: Any) -> None:
        seeds = variant.machine.seeds
        self.keywords = {"seed": seeds[random.randrange(len(seeds))], **keywords}
        self.game = tetrace.new(variant, **self.keywords)
        self.random = random
        self.buttons = bytearray()
        self._s, self._r = stepper_of(self.game).states[0], self.game.variant.rules[0]

    @property
    def finished(self) -> bool:
        """Whether the game is over and paid."""
        return self.game.over and not self.game.banked

    def hold(self, keys: int, frames: int = 1) -> None:
        """Hold these buttons."""
        if not self.finished:
            self.game.run(np.full(frames, keys, np.uint8))
            self.buttons += bytes([keys]) * frames

    def place(self, moves: str) -> None:
        """Play the next piece: tap each letter, wait at `_` until it has landed, then drop it."""
        s, r = self._s, self._r
        self._until(0, lambda: s.active)
        locks = int(s.locks)
        for move in moves:
            if move == "_":
                self._until(0, lambda: not fits(s, r, s.turn, s.x, s.y + 1))
            else:
                self.hold(to_keys(move))
                self.hold(0, TAP_GAP)
        if s.locks == locks:
            self.hold(int(r.hard_button))
            self._until(int(r.soft_button), lambda: s.locks != locks)
        self.hold(0)

    def _until(self, keys: int, done: Any) -> None:
        for _ in range(LONGEST_WAIT):
            if done() or self.finished:
                return
            self.hold(keys)

    def bot(self, frames: int, **style: Any) -> None:
        """Let `tetrace.Bot(**style)` play."""
        variant = self.game.variant
        supplied = stepper_of(self.game).setup.supplied
        batch = tetrace.Batch(variant, games=1, threads=1, **supplied)  # type: ignore[arg-type]
        batch[0] = self.game
        players = new_players(np.array([self.random.getrandbits(32)], np.int64))
        buttons = record_player(batch, strategy_of(tetrace.Bot(**style), variant), players, frames)
        self.game.run(buttons)
        self.buttons += buttons.tobytes()

    def fidget(self, frames: int, pad: tuple[int, ...] = PAD) -> None:
        """Press one button at a time, at random, in taps and holds."""
        end = self.game.frame + frames
        while self.game.frame < end and not self.finished:
            self.hold(self.random.choice(pad), self.random.choice([1, 2, 5, 12, 30]))
            self.hold(0, self.random.choice([1, 1, 3, 10]))

    def mash(self, frames: int, pad: tuple[int, ...] = PAD) -> None:
        """Press and release at random, so that holds overlap."""
        end, keys = self.game.frame + frames, 0
        while self.game.frame < end and not self.finished:
            key = self.random.choice(pad)
            keys = keys & ~key if keys & key or self.random.random() < 0.5 else keys | key
            self.hold(keys, self.random.choice([1, 1, 2, 3, 8]))

    def movie(self) -> tetrace.Movie:
        """The game so far."""
        setup = stepper_of(self.game).setup
        others = setup.supplied.keys() | setup.variant.settings.keys()
        return tetrace.Movie(
            np.array(self.buttons, np.uint8),
            setup.variant.id,
            start={key: value for key, value in self.keywords.items() if key not in others},
            settings=setup.variant.settings,
            supplied={name: self.keywords[name] for name in setup.supplied},
        )
