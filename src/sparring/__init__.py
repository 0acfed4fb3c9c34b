"""Sparring learns evaluation functions for two-player games, and measures them honestly.

The public API is `__all__`. Names load at first use, so importing the package is quick.
"""

import importlib
from typing import Any

from sparring.version import VERSION

__version__ = VERSION

_EXPORTS = {
    "api.analyse": ["analyse"],
    "api.carry_over": ["carry_over", "CarryOverResult"],
    "api.check": ["check", "CheckResult"],
    "api.diagnose": ["diagnose_run"],
    "api.download": ["download", "DownloadResult"],
    "api.engine": ["serve_engine"],
    "api.exact": ["exact"],
    "api.exploit": ["exploit"],
    "api.fit": ["fit", "FitResult"],
    "api.knowledge": ["knowledge"],
    "api.export": ["export"],
    "api.match": ["match"],
    "api.moves": ["moves", "Move", "MoveList"],
    "api.profile": ["profile"],
    "api.record_files": ["record_arrays", "RecordArrays", "save_records"],
    "api.records": ["summarise_records"],
    "api.report": ["write_run_report"],
    "api.reversibility": ["reversibility"],
    "api.solve": ["solve", "Solution", "SolvedMove"],
    "api.tournament": ["tournament"],
    "api.train": ["train"],
    "measure.knowledge": ["KnowledgeResult"],
    "measure.holes": ["ExploitResult"],
    "measure.exact": ["ExactResult"],
    "arena.match": ["MatchResult"],
    "arena.sprt": ["SprtResult"],
    "arena.tournament": ["TournamentResult"],
    "catalog.games": ["load_game"],
    "catalog.models": ["load_model"],
    "catalog.players": ["load_player"],
    "catalog.records": ["load_records"],
    "analysis.summary": ["Analysis"],
    "diagnose.diagnosis": ["Diagnosis", "Finding"],
    "measure.profile.profile": ["Profile"],
    "measure.reversibility.measure": ["Reversibility"],
    "errors": ["InputError", "SparringError"],
    "learn.learner": ["Learner", "Task"],
    "learn.settings": ["Settings"],
    "learn.training": ["TrainResult"],
    "models.file": ["save_model"],
    "models.model": ["Model"],
    "players.failure": ["PlayerError"],
    "records.records": ["Records"],
    "records.summary": ["RecordsSummary"],
    "runs.folder": ["open_run", "Run"],
    "studies.playtest.playtest": ["playtest"],
    "studies.playtest.results": ["PlaytestResult"],
    "studies.reproduce": ["reproduce", "StudyResult"],
    "studies.sweep.results": ["open_sweep", "SweepResult"],
    "studies.sweep.sweep": ["sweep"],
    "web.server": ["play"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'sparring' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sparring.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
