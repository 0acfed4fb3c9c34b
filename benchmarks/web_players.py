"""An exported JavaScript player: its values and strength under Node, and its speed in Chromium.

Run as `python -m benchmarks.web_players GAME.py RUN [GAMES]`, for a game that
`tests/exporters/rules.mjs` has under the file's name.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import sparring
from sparring.games.random_play import random_turns
from tests.support import node

POSITIONS, LIMITS = 1000, (20, 100, 500)
ANSWER = """
for await (const line of (await import("node:readline")).createInterface(process.stdin)) {
  const [board, player, roll] = JSON.parse(line);
  console.log(JSON.stringify(bot.bestMove(games.NAME, board, player, { roll })));
}"""
TIMES = """async ([text, name, limits]) => {
  const address = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  const rules = (await import(address))[name];
  return limits.map((milliseconds) => Math.max(...Array.from({ length: 10 }, (_, opening) => {
    const board = rules.start();
    rules.play(board, 1, opening % 7);
    const started = performance.now();
    bot.bestMove(rules, board, -1, { milliseconds, simulations: Infinity });
    return performance.now() - started;
  })));
}"""


def sample(game) -> np.ndarray:
    random, found = np.random.default_rng(7), {}
    while len(found) < 4 * POSITIONS:
        turns = random_turns(game, game.start(), game.rules.max_plies, random)
        found |= {turn.position.tobytes(): turn.position for turn in turns}
    return random.permutation(list(found.values()))[:POSITIONS]


def strength(game, name: str, module: Path, games: int):
    command = node.command(module, ANSWER.replace("NAME", name))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bot:

        def choose(board, player, moves, roll=None):
            print(json.dumps([board.tolist(), player, roll]), file=bot.stdin, flush=True)
            answer = bot.stdout.readline()
            return next(
                move for move in moves if json.loads(json.dumps(move)) == json.loads(answer)
            )

        return sparring.match(game, choose, "mcts:1000", games=games, seed=7, workers=1)


def in_chromium(script: Path, name: str) -> tuple[float, list[float]]:
    """The milliseconds until the page has loaded, and the slowest of ten moves at each limit."""
    (html := script.with_name("page.html")).write_text(f'<script src="{script.name}"></script>')
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(html.as_uri())
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].domComplete")
        return loaded, page.evaluate(TIMES, [node.RULES.read_text(), name, LIMITS])


def main(file: str, run: str, games: str = "100") -> None:
    game, name = sparring.load_game(file), Path(file).stem
    model = sparring.load_model(run, game)
    with tempfile.TemporaryDirectory() as folder:
        sparring.export(model, module := Path(folder, "bot.mjs"))
        shape = f"{model.architecture.kind} of {model.architecture.n_weights:,} weights"
        print(f"{game.name}, {shape}: {module.stat().st_size / 1e6:.2f} MB")
        print("Differences in the rules:", node.evaluate(module, f"bot.checkRules(games.{name})"))
        print(f"Largest error: {node.value_errors(model, module, sample(game)).max():.5f}")
        result = strength(game, name, module, int(games))
        low, high = result.interval
        print(f"expert against mcts:1000: {result.score:.1%} ({low:.1%}–{high:.1%}), {games} games")
        if name == "connect_four":
            sparring.export(model, script := module.with_suffix(".js"))
            loaded, slowest = in_chromium(script, name)
            print(f"Loads in {loaded:.0f} ms; slowest moves at {LIMITS} ms: {np.round(slowest)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
