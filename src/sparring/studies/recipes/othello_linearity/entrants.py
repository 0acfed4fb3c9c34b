"""The players of the Othello study, with the paper's figures for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

PAPER_GAMES = 244
PAPER_RANDOM = 0.06
"""The share of games that the paper's random player won. The paper gives no number of games."""
BASELINE, PAPER, FEATURES, DEFAULTS = "baseline", "paper", "features", "defaults"


@dataclass(frozen=True)
class Published:
    """A row of the paper's Table 1."""

    wins: int
    draws: int
    learning_seconds: int
    evaluation_time: float
    """Given in nanoseconds a move, which a 1.5 GHz processor cannot have reached."""


@dataclass(frozen=True, eq=False)
class Entrant:
    key: str
    """Names its files and its row of the table. For a baseline, it names a built-in player."""
    name: str
    group: str
    model: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `fit` that override the paper's set-up, or in `DEFAULTS`, `fit`'s defaults."""
    published: Published | None = None
    depth: int = 4
    """The deepest search that it is given. Slow models get less."""


_LINEAR, _RADIAL = Published(4, 1, 10, 3.3), Published(51, 1, 9673, 456.7)
_NETWORK_1, _NETWORK_2 = Published(26, 6, 329, 13.3), Published(28, 5, 355, 18.3)
_LINEAR_SVM = Published(21, 3, 969, 426.7)
_COUNTED = {"encoding": "features"}

ENTRANTS = (
    Entrant("random", "random", BASELINE, depth=0),
    Entrant("discs", "disc count", BASELINE, depth=7),
    Entrant("heuristic", "fixed heuristic", BASELINE, depth=5),
    Entrant("linear", "linear, gradient", PAPER, "linear", {"solver": "gradient"}, _LINEAR),
    Entrant("linear-exact", "linear, exact", PAPER, "linear", {"solver": "exact"}),
    Entrant("svr-linear", "linear SVM", PAPER, "svr-linear", {}, _LINEAR_SVM),
    Entrant("mlp-50", "network 50", PAPER, "mlp", {"hidden": (50,)}, _NETWORK_1),
    Entrant("mlp-50-10", "network 50-10", PAPER, "mlp", {"hidden": (50, 10)}, _NETWORK_2),
    Entrant("mlp-50-20-10", "network 50-20-10", PAPER, "mlp", {"hidden": (50, 20, 10)}),
    Entrant("rbf-exact", "radial SVM, sample", PAPER, "svr-rbf", {"solver": "exact"}, _RADIAL, 2),
    Entrant("rbf-nystroem", "radial SVM, Nyström", PAPER, "svr-rbf", {}, _RADIAL, 3),
    Entrant("ntuple", "n-tuple", FEATURES, "ntuple"),
    Entrant("linear-features", "linear on features", FEATURES, "linear", _COUNTED),
    Entrant("mlp-features", "network 50 on features", FEATURES, "mlp", _COUNTED),
    Entrant("mlp-default", "network, fit's defaults", DEFAULTS, "mlp"),
    Entrant("ntuple-default", "n-tuple, fit's defaults", DEFAULTS, "ntuple"),
)

COMPARISONS = (
    ("linear", "random"),
    ("linear-exact", "linear"),
    ("svr-linear", "linear"),
    ("mlp-50", "linear"),
    ("mlp-50-10", "mlp-50"),
    ("mlp-50-20-10", "mlp-50-10"),
    ("rbf-exact", "svr-linear"),
    ("rbf-nystroem", "svr-linear"),
    ("rbf-exact", "mlp-50-10"),
    ("rbf-nystroem", "mlp-50-10"),
    ("mlp-50", "heuristic"),
    ("ntuple", "mlp-50"),
    ("linear-features", "mlp-50"),
    ("mlp-features", "linear-features"),
)
"""The comparisons that the paper's discussion makes, then those for its conjecture on features."""
