// What one player, the coach, makes of a game's moves. The server judges them, and this keeps its answers.

import { ask } from "./server.js";

export const SIGNS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

/** Few digits, and never a sign on nothing. */
export function sized(value) {
  const size = Math.abs(value);
  return size.toFixed(Number.isInteger(size) || size >= 100 ? 0 : size >= 10 ? 1 : size >= 2 ? 2 : 3);
}

export const signed = (value) => (Number(sized(value)) ? (value > 0 ? "+" : "−") : "") + sized(value);
export const percent = (share) => (100 * share).toFixed(1);
export const points = (count) => `${+Math.abs(count).toFixed(2)} point${Math.abs(count) === 1 ? "" : "s"}`;
/** A verb for a proven result, since the noun "loss" is a move's shortfall from the best. */
const PROVEN = { win: "wins", loss: "loses", draw: "draws" };
export const worth = (move) => PROVEN[move.proven] ?? signed(move.value);
/** Whether the coach cannot tell these moves apart, so that the first is no advice. */
export const areAlike = (moves) => moves.length > 1 && moves.every((move) => worth(move) === worth(moves[0]));

export class Analysis {
  /** By turn, and not by position, since the way to a position can change its moves' values. */
  #reviews = new WeakMap();

  constructor({ name, asks }) {
    Object.assign(this, { name, asks });
  }

  /** Of `turn`, once it is judged: its `moves`, best first, and its `luck`. */
  review(turn) {
    return this.#reviews.get(turn);
  }

  async judge(tree, node, signal) {
    const review = await ask("review", { ...tree.moment(node), ...this.asks }, signal);
    this.#reviews.set(node.turn, review);
    Object.assign(this, { win: review.win, inPoints: review.inPoints, rechecks: review.rechecks });
  }

  get unit() {
    return this.inPoints ? "points" : `${this.name}'s units`;
  }

  /** For each ply of `line`: the verdict on the move that was made, if there is one yet. */
  played(line) {
    return line.slice(1).map(({ parent: { turn, ply }, choice }) => {
      const move = this.review(turn)?.moves.find(({ index }) => index === choice);
      return move && { ...move, ply, seat: turn.seat, hasDice: this.review(turn).luck !== null, passes: turn.passes };
    });
  }

  /** A loss in words. A solved one is in points, whatever the coach's own units. */
  loss(move) {
    return move.solved && !this.inPoints ? `${sized(move.loss)} pt` : sized(move.loss);
  }
}
