"""Retrains a shipped player: `python recipes/best.py GAME FOLDER [WORKERS]`.

The same command resumes. It leaves in FOLDER the files that belong in
`src/sparring/builtin/GAME/players`.
"""

import contextlib
import sys
import tomllib
from pathlib import Path

from picking import pick

import sparring


def retrain(recipe: Path, folder: Path, workers: int | None = None) -> list[Path]:
    """Run the recipe's stages. Each holds arguments of `sparring.train`, and two more may follow.

    `ship` names the file that its model goes to, and `pick` holds arguments of `picking.pick`.
    """
    plan = tomllib.loads(recipe.read_text(encoding="utf-8"))
    game, shipped = plan["game"], []
    folder.mkdir(parents=True, exist_ok=True)
    # A model records where it started from, and that should name no folder of this machine.
    with contextlib.chdir(folder):
        for stage in plan["stage"]:
            file, picking, run = stage.pop("ship", None), stage.pop("pick", None), stage["out"]
            result = sparring.train(game, workers=workers, **stage)
            print(f"{run}: {result.cpu_seconds:,.0f} CPU seconds", flush=True)
            if file:
                model = pick(run, game, **picking) if picking else sparring.load_model(run)
                sparring.save_model(model, file)
                shipped.append(folder / file)
    return shipped


if __name__ == "__main__":
    recipes = {path.stem: path for path in Path(__file__).parent.glob("*.toml")}
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in recipes:
        sys.exit(f"{__doc__}\nGAME is one of: {', '.join(sorted(recipes))}")
    print(*retrain(recipes[sys.argv[1]], Path(sys.argv[2]), *map(int, sys.argv[3:])), sep="\n")
