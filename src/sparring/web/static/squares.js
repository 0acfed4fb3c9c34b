// A board on which a move is a click on one place, or on a few in turn.

import { areAlike, worth } from "./analysis.js";
import { Board } from "./board.js";
import { svg } from "./dom.js";

const startsWith = (clicks, picked) => picked.every((place, index) => clicks[index] === place);

export class SquaresBoard extends Board {
  /** The places that have been clicked in this turn. */
  #picked = [];

  constructor(...settings) {
    super(...settings);
    this.root.addEventListener("click", () => this.undoStep());
    addEventListener("keydown", ({ key }) => key === "Escape" && this.undoStep());
  }

  /** The indices of the moves that begin with the clicks `picked`. */
  #fitting(picked) {
    const { moves } = this.turn;
    return [...moves.keys()].filter((index) => startsWith(moves[index].clicks, picked));
  }

  /** The moves that no further click can make. */
  listed({ moves }) {
    return this.#fitting(this.#picked).filter((index) => moves[index]?.clicks.length === this.#picked.length);
  }

  async show({ turn, near, mayMove }) {
    Object.assign(this, { turn, mayMove });
    this.#picked = [];
    this.face(near, turn.seat);
    this.arrange(turn.stacks, this.picture.slides);
    const number = ([place, text]) => {
      const [x, y] = this.slot(place);
      return svg("text", { class: place in turn.stacks ? "number on-piece" : "number", x, y, "data-place": place }, text);
    };
    this.layers.counts.append(...Object.entries(turn.numbers).map(number));
    this.#offerPlaces();
  }

  /** The marks go at once, or they would invite clicks until the server has answered. */
  #play(index) {
    this.offer([]);
    this.onMove(index);
  }

  #pick(picked) {
    const fitting = this.#fitting(picked);
    const isWhole = fitting.length === 1 && this.turn.moves[fitting[0]].clicks.length === picked.length;
    if (isWhole) return this.#play(fitting[0]);
    this.#picked = picked;
    this.#offerPlaces();
    this.onStep?.();
  }

  #offerPlaces() {
    const { moves } = this.turn;
    const marks = new Map();
    const mark = (place, kind, label, act) => {
      const isBare = kind === "square" && !(place in this.turn.stacks) && !(place in this.turn.numbers);
      const look = isBare || kind !== "square" ? kind : "source";
      if (!marks.has(place)) marks.set(place, { place, kind: look, label, act, centre: this.slot(place), radius: isBare ? 10 : 34 });
    };
    const offerAfter = (picked, kind) => {
      for (const place of new Set(this.#fitting(picked).map((index) => moves[index].clicks[picked.length]))) {
        const names = this.#fitting([...picked, place]).map((index) => moves[index]);
        const isLast = names.length === 1 && names[0].clicks.length === picked.length + 1;
        const label = `${isLast ? "" : "begin "}${names.slice(0, 3).map(({ name }) => name).join(" or ")}`;
        if (place) mark(place, kind, label, () => this.#pick([...picked, place]));
      }
    };
    if (this.#picked.length) {
      offerAfter(this.#picked, "target");
      // A second click on a piece plays its only move, or lets go of it.
      const [only, other] = this.#fitting(this.#picked);
      mark(this.#picked.at(-1), "source selected", "picked", () => (other === undefined ? this.#play(only) : this.undoStep()));
    }
    offerAfter([], "square");
    this.offer(this.mayMove ? [...marks.values()] : []);
  }

  get isMidMove() {
    return this.#picked.length > 0;
  }

  undoStep() {
    if (!this.isMidMove) return false;
    this.#picked = [];
    this.#offerPlaces();
    this.onStep?.();
    return true;
  }

  /** An arrow for a piece that goes somewhere, and otherwise a ring on each place concerned. */
  #trace(move, kind, radius) {
    const places = move?.clicks.length ? move.clicks : (move?.changes ?? []);
    const rings = (ringed) => ringed.map((place) => this.circle(`ring ${kind}`, this.slot(place), radius));
    if (!this.picture.slides || !(move?.clicks.length > 1)) return rings(places);
    const [from, to, ...rest] = places;
    const [start, end] = [this.slot(from), this.slot(to)];
    const via = [(start[0] + end[0]) / 2, (start[1] + end[1]) / 2 + (kind === "played" ? 24 : -24)];
    return [this.arrow(kind, start, via, end), ...rings(rest)];
  }

  annotate({ recent, played, advised, ranking = [] }) {
    const { moves, numbers } = this.turn;
    const lowered = (place, by) => [this.slot(place)[0], this.slot(place)[1] + (place in numbers ? by : 0)];
    const values = (areAlike(ranking) ? [] : ranking)
      .filter(({ index }) => moves[index].clicks.length === 1 && this.#fitting(moves[index].clicks).length === 1)
      .map((move) => {
        const [x, y] = lowered(moves[move.index].clicks[0], 29);
        return svg(
          "g",
          { class: move === ranking[0] ? "worth top" : "worth" },
          svg("rect", { x: x - 33, y: y - 12, width: 66, height: 24, rx: 8 }),
          svg("text", { x, y }, worth(move)),
        );
      });
    this.layers.notes.replaceChildren(
      ...(recent?.clicks ?? []).slice(0, 2).map((place) => this.circle("recent", lowered(place, -26), 7)),
      ...this.#trace(played === advised ? null : played, "played", 34),
      ...this.#trace(advised, "advised", 34),
      ...values,
    );
  }
}
