// The game on the table: its moves so far, the position on show, and whose turn it is to act.
//
// A line is {number, turns, choices}: move `choices[n]` of `turns[n]` leads to `turns[n + 1]`.

import { pause } from "./dom.js";
import { ask } from "./server.js";

export class Game {
  line = null;
  cursor = 0;
  /** A pasted line from which a person has branched off. */
  original = null;
  /** Whether a person plays each seat. */
  human = [true, false];
  opponent = null;
  #activity = new AbortController();

  constructor(board, { onChange, onProblem }) {
    Object.assign(this, { board, onChange, onProblem });
  }

  get turn() {
    return this.line.turns[this.cursor];
  }

  get isAtEnd() {
    return this.cursor === this.line.choices.length;
  }

  /** The seat at the bottom of the board. */
  get near() {
    return Number(this.human[1] && !this.human[0]);
  }

  get mayMove() {
    return this.#isChoice(this.turn) && !this.isMoving;
  }

  #isChoice({ seat, points, passes }) {
    return this.human[seat] && points === null && !passes;
  }

  /** The move that was made at `ply`, if any. */
  moveAt(ply) {
    return this.line.turns[ply]?.moves[this.line.choices[ply]];
  }

  /** Drops whatever was going on, and does `work`. */
  async #start(work) {
    this.#activity.abort();
    const { signal } = (this.#activity = new AbortController());
    this.isMoving = false;
    this.onProblem("");
    try {
      await work(signal);
      await this.#goOn(signal);
    } catch (error) {
      if (!signal.aborted) this.onProblem(error.message);
    }
  }

  /** Shows the position, and plays on until a person is needed. */
  async #goOn(signal) {
    for (;;) {
      const { turn, near, mayMove } = this;
      const shown = this.board.show({ turn, near, mayMove, signal });
      this.onChange();
      await shown;
      if (mayMove || !this.isAtEnd || turn.points !== null) return;
      const moment = { position: turn.position, roll: turn.roll, ...this.#place(this.cursor) };
      const [choice] = await Promise.all([
        turn.passes ? 0 : ask("choose", { ...moment, ...this.opponent }, signal),
        pause(turn.passes ? 1300 : 750, signal),
      ]);
      await this.#advance(choice, false, signal);
    }
  }

  #place(ply) {
    return { game: this.line.number, ply };
  }

  async #advance(choice, isShown, signal) {
    const { line, cursor, turn } = this;
    const move = turn.moves[choice];
    if (line.choices[cursor] !== choice) {
      this.isMoving = true;
      const [next] = await Promise.all([
        ask("turn", { position: move.position, ...this.#place(cursor + 1) }, signal),
        isShown ? pause(300, signal) : this.board.perform(turn, move, signal),
      ]);
      signal.throwIfAborted();
      this.isMoving = false;
      this.#cutAt(cursor);
      this.line.choices.push(choice);
      this.line.turns.push(next);
    }
    this.cursor = cursor + 1;
  }

  #cutAt(ply) {
    const { line } = this;
    if (line.isPasted && line.choices.length) this.original = { line, cursor: ply };
    const [turns, choices] = [line.turns.slice(0, ply + 1), line.choices.slice(0, ply)];
    this.line = { ...line, turns, choices, isPasted: false };
  }

  play(choice, { isShown = false } = {}) {
    if (this.mayMove) this.#start((signal) => this.#advance(choice, isShown, signal));
  }

  /** The last ply before the one on show at which a person had the move, or -1. */
  get #undoPly() {
    return this.line.turns.slice(0, this.cursor).findLastIndex((turn) => this.#isChoice(turn));
  }

  get mayUndo() {
    return this.#undoPly >= 0 || Boolean(this.board.isMidMove);
  }

  undo() {
    if (this.isMoving && this.human[this.turn.seat]) return this.resume();
    if (this.board.undoStep() || !this.mayUndo) return;
    this.#start(() => this.#cutAt((this.cursor = this.#undoPly)));
  }

  goTo(ply) {
    this.#start(() => (this.cursor = Math.max(0, Math.min(ply, this.line.choices.length))));
  }

  resume() {
    this.#start(() => {});
  }

  open({ line, cursor, original = null }) {
    this.#start(() => Object.assign(this, { line, cursor, original }));
  }

  startAnew() {
    this.#start(async (signal) => {
      Object.assign(this, { line: await ask("new", {}, signal), cursor: 0, original: null });
    });
  }
}
