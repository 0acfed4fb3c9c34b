"""Runs JavaScript beside an exported player, in Node."""

import json
import subprocess
from pathlib import Path

from sparring.gamefile.layout import player_to_move
from sparring.games.encoding import Viewpoint

RULES = Path(__file__).parents[1] / "exporters" / "rules.mjs"


def command(module, code):
    """`code` sees the module as `bot`, and the games of `rules.mjs` as `games`."""
    imports = f'import * as bot from "{module.as_uri()}"; import * as games from "{RULES.as_uri()}"'
    return ["node", "--input-type=module", "-e", f"{imports};\n{code}"]


def evaluate(module, expression, given=None):
    """The expression's value. It sees `given` under that name."""
    read = 'const given = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"))'
    code = f"{read};\nconsole.log(JSON.stringify({expression}))"
    return json.loads(
        subprocess.check_output(command(module, code), input=json.dumps(given).encode())
    )


def value_errors(model, module, positions, rules="undefined"):
    """How far the module's `value` of each position is from the model's."""
    turns = [(model.game.own_board(p).tolist(), player_to_move(p)) for p in positions]
    found = evaluate(module, f"given.map((turn) => bot.value(...turn, {rules}))", turns)
    is_waiting = model.architecture.encoding.viewpoint is Viewpoint.WAITING
    return abs(model.predict(positions) * [-1 if is_waiting else p for _, p in turns] - found)
