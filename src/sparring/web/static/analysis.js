// What one player, the coach, makes of a game's moves.

import { ask } from "./server.js";

const MARKED_ERRORS = 3;
const standing = (move) => ({ win: 1, loss: -1 })[move.proven] ?? 0;

/** Few digits, with a sign. */
export function signed(value) {
  const size = Math.abs(value);
  const digits = Number.isInteger(value) || size >= 100 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : 3;
  return (value > 0 ? "+" : value < 0 ? "−" : "") + size.toFixed(digits);
}

export const worth = (move) => move.proven ?? signed(move.value);

/** How far `move` falls short of `best`. Giving up a proven result outweighs any estimate. */
export function shortfall(best, move) {
  const grade = standing(best) - standing(move);
  const size = grade ? 0 : best.value - move.value;
  const text = grade ? (move.proven ? "loses" : "misses a win") : size ? signed(-size) : "";
  // Once the result is certain, the margin is in points and cannot be weighed against estimates.
  return { grade, size: move.proven ? 0 : size, text };
}

export class Analysis {
  #rankings = new Map();

  constructor(player, depth) {
    this.coach = { player, depth };
  }

  /** The moves of `turn`, best first, if they have been judged. */
  ranking(turn) {
    return this.#rankings.get(`${turn.position}/${turn.roll}`);
  }

  async judge({ position, roll }, signal) {
    const ranking = await ask("judge", { position, roll, ...this.coach }, signal);
    this.#rankings.set(`${position}/${roll}`, ranking);
  }

  #played(line, ply) {
    return this.ranking(line.turns[ply])?.find(({ index }) => index === line.choices[ply]);
  }

  /** The largest errors, worst first. */
  errors(line) {
    return line.choices
      .flatMap((_, ply) => {
        const move = this.#played(line, ply);
        return move ? [{ ply, ...shortfall(this.ranking(line.turns[ply])[0], move) }] : [];
      })
      .filter(({ grade, size }) => grade || size > 1e-6)
      .sort((a, b) => b.grade - a.grade || b.size - a.size)
      .slice(0, MARKED_ERRORS);
  }

  /**
   * The first seat's prospects after each move, ±Infinity once proven, or null if not yet judged.
   * Many players flatter whoever has just moved, so this is the mean of both sides' latest values.
   */
  curve(line) {
    const latest = [null, null];
    const points = line.choices.map((_, ply) => {
      const move = this.#played(line, ply);
      if (!move) return null;
      const { seat } = line.turns[ply];
      const sign = seat ? -1 : 1;
      if (move.proven) return sign * standing(move) * Infinity;
      latest[seat] = sign * move.value;
      if (move.exact) return latest[seat];
      return latest.includes(null) ? undefined : (latest[0] + latest[1]) / 2;
    });
    const firstKnown = points.find(Number.isFinite) ?? 0;
    return points.map((point) => (point === undefined ? firstKnown : point));
  }
}
