"""Retrains a shipped player: `python recipes/best.py GAME FOLDER [WORKERS]`.

The same command resumes. It leaves FOLDER/GAME.safetensors, which is what
`src/sparring/players/shipped` holds.
"""

import contextlib
import sys
import tomllib
from pathlib import Path

import sparring


def retrain(recipe: Path, folder: Path, workers: int | None = None) -> Path:
    """Run the recipe's stages, each from the model that the one before left."""
    plan = tomllib.loads(recipe.read_text(encoding="utf-8"))
    game, start = plan["game"], None
    folder.mkdir(parents=True, exist_ok=True)
    # A model records where it started from, and that should name no folder of this machine.
    with contextlib.chdir(folder):
        for number, stage in enumerate(plan["stage"], 1):
            run = f"{game}-{number}"
            result = sparring.train(game, out=run, start=start, workers=workers, **stage)
            print(f"{run}: {result.cpu_seconds:,.0f} CPU seconds, {result.weights_sha256}")
            start = run
        sparring.save_model(sparring.load_model(run), f"{game}.safetensors")
    return folder / f"{game}.safetensors"


if __name__ == "__main__":
    recipes = {path.stem: path for path in Path(__file__).parent.glob("*.toml")}
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in recipes:
        sys.exit(f"{__doc__}\nGAME is one of: {', '.join(sorted(recipes))}")
    print(retrain(recipes[sys.argv[1]], Path(sys.argv[2]), *map(int, sys.argv[3:])))
