"""OpenSpiel's bots, many of which are made for one seat."""

import sys
from collections.abc import Sequence
from typing import Any

from sparring.errors import InputError


def _has_step(player: Any) -> bool:
    return not callable(player) and callable(getattr(player, "step", None))


def is_bot(player: Any) -> bool:
    """Whether it picks moves by `step(state)`, or is a pair of such: for players 0 and 1."""
    if isinstance(player, list | tuple):
        return len(player) == 2 and all(map(_has_step, player))
    return _has_step(player)


def _is_for_another_seat(bot: Any, state: Any) -> bool:
    pyspiel = sys.modules["pyspiel"]
    if callable(own_seat := getattr(bot, "player_id", None)):
        return bool(own_seat() == 1 - state.current_player())
    # A C++ bot does not tell its seat, and calling `step` for the wrong seat would crash Python.
    return type(bot) is pyspiel.Bot and bot.provides_policy() and not bot.get_policy(state)


def bot_to_move(bots: Any, state: Any) -> Any:
    """The bot for the seat to move, where `bots` is one bot or a pair, as `is_bot` accepts."""
    seat = state.current_player()
    bot = bots[seat] if isinstance(bots, Sequence) else bots
    if _is_for_another_seat(bot, state):
        raise InputError(
            f"this bot is made for OpenSpiel's player {1 - seat}, and has to move for player "
            f"{seat} too. Give a bot for each seat, as the pair (bot_for_0, bot_for_1)"
        )
    return bot
