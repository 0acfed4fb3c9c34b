"""An analysis of recorded games, as tables and as a report."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sparring.analysis.games import GameAnalysis, MoveAnalysis
from sparring.analysis.sentences import result_in_words, who_played_better
from sparring.analysis.summary import Analysis, PlayerAnalysis
from sparring.analysis.verdict import evaluation_curve
from sparring.boards.board import Board
from sparring.boards.marks import BETTER, PLAYED, Mark, marked_image
from sparring.report.document import Diagram, Plot, Report, Section, Table
from sparring.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PLAYERS, MOST_GAMES, MOST_LISTED, MOST_ERRORS = 30, 12, 200, 10


def _size(value: float, sign: str = "") -> str:
    return f"{round(value, 3) + 0:{sign},.3f}"


def _loss(move: MoveAnalysis) -> str:
    return (
        counted(round(move.loss, 3) if move.loss % 1 else int(move.loss), "point")
        if move.exact
        else _size(move.loss)
    )


def _words(move: MoveAnalysis) -> str:
    return ": ".join(filter(None, (move.verdict, move.remark)))


def _played(move: MoveAnalysis) -> str:
    return f"{move.dice}: {move.move}" if move.dice else move.move


def players_table(analysis: Analysis) -> Table:
    players = analysis.players[:MOST_PLAYERS]
    has_luck = any(player.luck is not None for player in players)
    has_solved = any(player.solved_moves for player in players)

    def row(player: PlayerAnalysis) -> list[str]:
        interval = "–".join(f"{end:.4f}" for end in player.interval) if player.interval else ""
        counts = (player.inaccuracies, player.mistakes, player.blunders)
        return [
            player.name,
            f"{player.games:,}",
            f"{player.moves:,}",
            f"{player.mean_loss:.4f}",
            interval,
            *(f"{count:,}" for count in counts),
            *[f"{player.solved_loss:,g} in {counted(player.solved_moves, 'move')}"] * has_solved,
            *[_size(player.luck or 0, "+")] * has_luck,
        ]

    columns = ["Player", "Games", "Moves", "Mean loss", "95% interval"]
    columns += ["Inaccuracies", "Mistakes", "Blunders"]
    columns += ["Points lost where solved"] * has_solved + ["Total luck"] * has_luck
    inaccuracy, mistake, blunder = analysis.limits.values()
    caption = (
        f"An inaccuracy loses at least {inaccuracy:.3g}, a mistake {mistake:.3g} and a blunder "
        f"{blunder:.3g}."
    )
    if not has_luck:
        caption += " A move that leaves a game clearly won, or as lost as it was, is no error."
    if has_solved:
        caption += " Moves that were solved exactly are counted in points, apart from the mean."
    if has_luck:
        caption += " A roll's luck is its value less that of the average roll."
    if hidden := len(analysis.players) - len(players):
        caption += f" --json also lists {counted(hidden, 'player')} with fewer moves."
    return Table(columns, [row(player) for player in players], caption)


def moves_table(moves: Iterable[MoveAnalysis]) -> Table:
    listed = list(moves)
    has_luck = any(move.luck is not None for move in listed)
    rows = [
        [
            str(move.number),
            move.player,
            _played(move),
            _loss(move) if move.loss else "",
            move.better or "",
            *[_size(move.luck or 0, "+")] * has_luck,
            _words(move),
        ]
        for move in listed
    ]
    return Table(
        ["Move", "Player", "Played", "Loss", "Better", *["Luck"] * has_luck, "Verdict"], rows
    )


def errors_table(errors: Sequence[tuple[GameAnalysis, MoveAnalysis]]) -> Table:
    moves = moves_table(move for _, move in errors)
    rows = [[game.title, *row] for (game, _), row in zip(errors, moves.rows, strict=True)]
    return Table(["Game", *moves.columns], rows)


def _diagram(game: GameAnalysis, move: MoveAnalysis, board: Board | None) -> Diagram:
    position, ply = game.positions[move.number - 1], game.plies[move.number - 1]
    text = " ".join(filter(None, (game.game.format_position(position), move.dice)))
    side = f" ({board.sides[move.seat]})" if board and board.sides[move.seat] != move.player else ""
    verdict = f" ({_words(move)})" if _words(move) else ""
    caption = (
        f"{game.title}, move {move.number}. {move.player}{side} played {_played(move)}, and "
        f"{move.better} is better by {_loss(move)}{verdict}. Position: {text}"
    )
    if board is None:
        return Diagram(caption, text=game.game.draw(position))
    marks = [
        Mark(int(ply["choice"]), f"Played: {move.move}", PLAYED),
        Mark(int(ply["best"]), f"Better: {move.better}", BETTER),
    ]
    children = game.game.children(position, roll := int(ply["roll"]))
    return Diagram(caption, image=marked_image(board, position, roll, children, move.dice, marks))


def _games_table(games: Sequence[GameAnalysis]) -> Table:
    has_files = len({game.file for game in games}) > 1
    rows = [
        [
            game.title if has_files else str(game.number),
            " – ".join(game.players),
            result_in_words(game),
            who_played_better([game]),
        ]
        for game in games[:MOST_LISTED]
    ]
    return Table(["Game", "Players", "Result", "Play"], rows)


def _draw_course(axes: "Axes", game: GameAnalysis) -> None:
    from sparring.report.plots import COLOURS, draw_level, literal

    plies = game.plies
    curve = evaluation_curve(
        plies["seat"], plies["value"], plies["solved"], game.game.rules.max_rolls > 1
    )
    numbers = np.arange(1, len(plies) + 1)
    draw_level(axes, 0)
    axes.plot(numbers, curve, color="#1d2430", linewidth=1.4)
    for seat, name in enumerate(game.players):
        erred = (plies["seat"] == seat) & (plies["verdict"] > 0)
        sizes = 22.0 * plies["verdict"][erred]
        label = literal(f"errors of {name}")
        axes.scatter(numbers[erred], curve[erred], sizes, COLOURS[seat], label=label, zorder=3)
    axes.legend(frameon=False)


def _game_section(index: int, game: GameAnalysis, unit: str, board: Board | None) -> Section:
    from sparring.report.plots import new_figure

    figure, (axes,) = new_figure(
        "Move", f"Value for {game.players[0][:24]} ({unit})", percent=False
    )
    figure.set_figheight(2.9)
    _draw_course(axes, game)
    plot = Plot(
        f"game-{index}", figure, "The evaluation after each move. Larger dots are worse errors."
    )
    story = f"{result_in_words(game)} {who_played_better([game])}"
    worst = [_diagram(game, move, board)] if (move := game.costliest()) else []
    return Section(
        f"{game.title}: {' against '.join(game.players)}",
        [story, plot, *worst, moves_table(game.moves)],
    )


def analysis_report(analysis: Analysis, board: Board | None) -> Report:
    sections = [Section("Players", [players_table(analysis)])]
    if len(analysis.games) > 1:
        sections.append(Section("Games", [_games_table(analysis.games)]))
    if errors := analysis.worst(MOST_ERRORS):
        diagrams = [_diagram(game, move, board) for game, move in errors]
        sections.append(Section("The largest errors", [errors_table(errors), *diagrams]))
    shown = [game for game in analysis.games[:MOST_GAMES] if len(game.plies)]
    sections += [_game_section(n, game, analysis.unit, board) for n, game in enumerate(shown, 1)]
    notes = [f"Rejected: {rejection}" for rejection in analysis.rejections[:MOST_ERRORS]]
    if hidden := len(analysis.games[MOST_GAMES:]):
        notes.append(
            f"The figures above include {counted(hidden, 'more game')}. --json lists them."
        )
    if notes:
        sections.append(Section("Not shown", notes))
    title = f"Analysis of {counted(len(analysis.games), 'game')}: {analysis.games[0].game.name}"
    return Report(title, analysis.conclusion, sections)
