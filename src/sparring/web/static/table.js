// The game on the table: who sits at it, and whose turn it is to act.

import { pause } from "./dom.js";
import { ask } from "./server.js";
import { pathTo } from "./tree.js";

export const YOU = "You";

export class Table {
  tree = null;
  /** For each seat {name, asks}: `asks` picks a player on the server, and is null for a person. */
  seats = [];
  varied = false;
  #activity = new AbortController();
  #stopped = new WeakMap();

  constructor(board, { onChange, onProblem }) {
    Object.assign(this, { board, onChange, onProblem });
  }

  get isLive() {
    return this.tree.live === this.tree.node;
  }

  /** How the game ended, if its last position is on show and it was not played out. */
  get ending() {
    const { node, main, tip, ending } = this.tree;
    return node === main && tip === main && !this.isLive ? ending : null;
  }

  get turn() {
    const { turn } = this.tree.node;
    if (!this.ending) return turn;
    if (!this.#stopped.has(turn)) this.#stopped.set(turn, { ...turn, dice: this.ending.dice, passes: false, moves: [] });
    return this.#stopped.get(turn);
  }

  /** Who sat at the position on show. The menus say only who plays from now on. */
  get players() {
    const { line, cursor, tip } = this.tree;
    return this.isLive ? this.seats.map(({ name }) => name) : (line[cursor + 1] ?? tip).players;
  }

  /** The seat at the bottom of the board, which does not turn as one steps through a line. */
  get near() {
    const own = (this.isLive ? this.players : this.tree.tip.players).map((name) => name === YOU);
    return own[0] === own[1] ? (this.board.picture?.bottom ?? 0) : Number(own[1]);
  }

  isPerson(seat) {
    return !this.seats[seat].asks;
  }

  /** While the game is at rest, a person may try moves for either side. */
  get mayMove() {
    const { seat, moves, passes } = this.turn;
    return moves.length > 0 && !passes && !this.isMoving && (this.isPerson(seat) || !this.isLive);
  }

  /** The move that was made at `ply` of the line on show, if any. */
  moveAt(ply) {
    const { line } = this.tree;
    return line[ply]?.turn.moves[line[ply + 1]?.choice];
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
      if (signal.aborted) return;
      this.isMoving = false;
      this.onProblem(error.message);
    }
  }

  /** Shows the position, and plays on until a person is needed. */
  async #goOn(signal) {
    for (;;) {
      if (this.tree.live?.turn.points !== null) this.tree.live = null;
      const { turn, near, mayMove, tree } = this;
      const shown = this.board.show({ turn, near, mayMove, signal });
      this.onChange();
      await shown;
      if (mayMove || !this.isLive) return;
      const { seat, passes } = turn;
      const asked = { ...tree.moment(tree.node), varied: this.varied };
      const [choice] = await Promise.all([
        passes ? 0 : ask("choose", { ...asked, ...this.seats[seat].asks }, signal),
        pause(passes ? 1300 : 750, signal),
      ]);
      await this.#advance(choice, { by: this.seats[seat].name, goesOn: true }, signal);
    }
  }

  async #advance(choice, { by, goesOn, isShown = false }, signal) {
    const { tree } = this;
    const { node } = tree;
    const move = node.turn.moves[choice];
    const known = node.children.find((child) => child.choice === choice);
    this.isMoving = true;
    const next = { parent: node, ply: node.ply + 1, choice, turn: { position: move.position } };
    const [turn] = await Promise.all([
      known?.turn ?? ask("turn", { ...tree.moment(next), thrown: tree.rollAt(next.ply) }, signal),
      isShown ? pause(300, signal) : this.board.perform(node.turn, move, signal),
    ]);
    signal.throwIfAborted();
    this.isMoving = false;
    const players = this.seats.map(({ name }) => name);
    const byHand = this.isPerson(node.turn.seat) || !goesOn;
    // The computer's first move alone is nothing that a person would miss.
    const made = { players, by, byHand, isOwn: node.ply > 0 || byHand };
    const child = known ?? tree.add(node, { choice, turn, ...made });
    // A move that was taken back belongs to whoever makes it again.
    if (node === tree.main && !tree.isRecord) tree.main = Object.assign(child, made);
    const ahead = [tree.tip, tree.main].find((tip) => pathTo(tip)[child.ply] === child);
    tree.show(ahead ?? child, child.ply);
    tree.live = goesOn ? child : null;
  }

  /** A move for one's own seat is answered. One for the computer's is only tried. */
  play(choice, { isShown = false } = {}) {
    if (!this.mayMove) return;
    const { seat } = this.turn;
    const goesOn = this.isPerson(seat);
    const by = goesOn ? this.seats[seat].name : YOU;
    this.#start(async (signal) => {
      await this.#advance(choice, { by, goesOn, isShown }, signal);
      if (!goesOn && this.turn.passes) await this.#advance(0, { by: this.seats[this.turn.seat].name, goesOn }, signal);
    });
  }

  /** The last node before the one on show at which a person had the move, or else anyone. */
  get #undone() {
    const earlier = this.tree.line.slice(0, this.tree.cursor).filter(({ turn }) => !turn.passes);
    const isWatching = !this.isPerson(0) && !this.isPerson(1);
    const isOwn = ({ turn, ply }) => this.isPerson(turn.seat) || this.tree.line[ply + 1].by === YOU;
    return earlier.findLast((node) => isWatching || isOwn(node));
  }

  get mayUndo() {
    return Boolean(this.#undone || this.board.isMidMove);
  }

  /** In a game that is being played, what is taken back becomes a variation. */
  undo() {
    if (this.isMoving && this.isPerson(this.turn.seat)) return this.resume();
    if (this.board.undoStep() || !this.mayUndo) return;
    const [{ tree }, node] = [this, this.#undone];
    this.#start(() => {
      if (tree.node === tree.main && !tree.isRecord && !tree.isOver(tree.main)) tree.main = node;
      tree.show(node);
      tree.live = this.isPerson(node.turn.seat) ? node : null;
    });
  }

  goTo(ply) {
    const { tree } = this;
    this.#start(() => {
      // A game that waits at its end goes on when one comes back there. No other does.
      if (tree.live !== tree.tip) tree.live = null;
      tree.cursor = Math.max(0, Math.min(ply, tree.tip.ply));
    });
  }

  /** Shows the line that ends at `tip`, at rest, where it parts from the game. */
  follow(tip) {
    const { tree } = this;
    const cursor = tree.fork(tip === tree.main ? tree.tip : tip);
    const isOpen = tip === tree.main && !tree.isRecord && !tree.isOver(tip);
    this.#start(() => {
      tree.show(tip, isOpen ? tip.ply : cursor);
      tree.live = isOpen && this.isPerson(tip.turn.seat) ? tip : null;
    });
  }

  playFromHere() {
    const { tree } = this;
    this.#start(() => {
      tree.show(tree.node);
      tree.live = tree.node;
    });
  }

  pause() {
    this.#start(() => (this.tree.live = null));
  }

  /** Seats the players anew. A game that is under way is theirs from now on. */
  seat(seats) {
    this.seats = seats;
    const { live } = this.tree ?? {};
    if (live && !live.parent) live.players = seats.map(({ name }) => name);
    if (this.tree) this.resume();
  }

  resume() {
    this.#start(() => {});
  }

  open(tree) {
    this.#start(() => (this.tree = tree));
  }
}
