"""The compiled loops over many games. Each game runs on its own, so threads can share them out."""

from typing import Any

from tetrace.engine.jit import entry
from tetrace.engine.loops import play_until_news
from tetrace.engine.machine import start
from tetrace.engine.players.autoplay import autoplay
from tetrace.engine.records import Records


@entry
def start_many(states: Records, rules: Records, seeds: Any, logs: Records) -> None:
    """Begin a game on each blank state."""
    for game in range(len(states)):
        start(states[game], rules[0], seeds[game], logs[0])


@entry
def play_many(
    states: Records, rules: Records, buttons: Any, first: int, stop: int, logs: Records
) -> None:
    """Play frames `first` to `stop` of `buttons`: one row for all games, or a row for each."""
    for game in range(len(states)):
        row = buttons[game if len(buttons) > 1 else 0]
        play_until_news(states[game], rules[0], row, logs[0], first, stop)


@entry
def autoplay_many(
    states: Records,
    rules: Records,
    styles: Records,
    minds: Records,
    tallies: Records,
    logs: Records,
    words: Any,
    blank: Any,
    budget: int,
) -> tuple[int, int]:
    """Let players play until `budget` frames are spent. Returns the games done, and the frames."""
    style, spent = styles[0], 0
    for game in range(len(states)):
        mind, tally = minds[game], tallies[game if logs[0].room else 0]
        s, own, is_bot = states[game], words[game], style.is_bot != 0
        spent += autoplay(
            s, rules[0], style, mind, tally, logs[0], own, blank, is_bot, budget - spent
        )
        if mind.frames_left:
            return game, spent
    return len(states), spent
