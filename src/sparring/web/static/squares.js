// A board on which a move is a click on one place, or on a few in turn.

import { areAlike, worth } from "./analysis.js";
import { Board } from "./board.js";
import { html, svg } from "./dom.js";

const startsWith = (clicks, picked) => picked.every((place, index) => clicks[index] === place);

export class SquaresBoard extends Board {
  /** The places that have been clicked in this turn. */
  #picked = [];
  /** For each place that can be clicked next, all the clicks that it would make. */
  #next = new Map();

  constructor(host, picture, onMove) {
    super(host, picture, onMove);
    const button = (name) => html("button", { onclick: () => this.#play(this.#placeless(name)) }, name);
    this.buttons = html("div", { class: "choices", role: "group", "aria-label": "Moves" }, ...picture.buttons.map(button));
    this.prompt = html("div", { class: "choices prompt", role: "group", "aria-label": "Which move?" });
    this.drawing = html("pre", { class: "beneath" });
    host.append(this.prompt, this.drawing, this.buttons);
    this.root.addEventListener("pointerdown", (event) => this.#grab(event));
    this.root.addEventListener("click", () => this.wasDropped || this.#letGo());
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#letGo());
  }

  /** The indices of the moves that begin with the clicks `picked`. */
  #fitting(picked) {
    const { moves } = this.turn;
    return [...moves.keys()].filter((index) => startsWith(moves[index].clicks, picked));
  }

  /** Those of them that need no further click. */
  #whole(picked) {
    return this.#fitting(picked).filter((index) => this.turn.moves[index].clicks.length === picked.length);
  }

  #placeless(name) {
    return this.#whole([]).find((index) => this.turn.moves[index].name === name);
  }

  /** The moves that neither a button, nor a further click, nor the prompt can make. */
  listed() {
    if (this.#asks) return [];
    const onButtons = this.picture.buttons.map((name) => this.#placeless(name));
    return this.#whole(this.#picked).filter((index) => !onButtons.includes(index));
  }

  /** Whether the clicks are over, and leave a choice, as in a promotion. */
  get #asks() {
    return this.isMidMove && this.#whole(this.#picked).length === this.#fitting(this.#picked).length;
  }

  async show({ turn, near, mayMove }) {
    Object.assign(this, { turn, mayMove });
    this.#picked = [];
    this.face(near, turn.seat);
    this.drawing.textContent = turn.drawing ?? "";
    this.#draw();
  }

  /** The piece that is being moved stands where it was last put. */
  #draw() {
    const [stacks, faces] = [{ ...this.turn.stacks }, { ...this.turn.faces }];
    const [from, to] = [this.#picked[0], this.#standsAt];
    if (from !== to) {
      [stacks[to], faces[to]] = [stacks[from], faces[from]];
      delete stacks[from];
    }
    this.arrange(stacks, this.picture.slides, faces);
    const number = ([place, text]) => {
      const [x, y] = this.slot(place);
      return svg("text", { class: "number", x, y, "font-size": this.picture.places[place].type_size, "data-place": place }, text);
    };
    this.layers.counts.append(...Object.entries(this.turn.numbers).map(number));
    this.#offerMoves();
  }

  get #standsAt() {
    const [from] = this.#picked;
    if (!(from in this.turn.stacks) || !this.picture.slides) return from;
    return this.#picked.findLast((place) => place === from || !(place in this.turn.stacks));
  }

  /** The marks go at once, or they would invite clicks until the server has answered. */
  #play(index) {
    this.mayMove = false;
    this.#offerMoves();
    this.onMove(index);
  }

  #pick(picked) {
    const fitting = this.#fitting(picked);
    if (picked.length && fitting.length === 1 && this.#whole(picked).length) return this.#play(fitting[0]);
    this.#picked = picked;
    this.#draw();
    this.onStep?.();
  }

  #nextPlaces(picked) {
    const places = this.#fitting(picked).map((index) => this.turn.moves[index].clicks[picked.length]);
    return [...new Set(places)].filter(Boolean);
  }

  /** The clicks of each move that alone ends on its place, so that its hops may be left out. */
  #shortCuts(picked) {
    const moves = this.#fitting(picked).map((index) => this.turn.moves[index]);
    const isAlone = (path) => moves.every(({ clicks }) => clicks.at(-1) !== path.at(-1) || clicks.join() === path.join());
    const onlyHops = ({ clicks, changes }) =>
      clicks.length > picked.length + 1 && clicks.slice(picked.length, -1).every((place) => !(place in this.turn.stacks || changes.includes(place)));
    return moves.filter(onlyHops).map(({ clicks }) => clicks).filter(isAlone);
  }

  #mark(place, kind, clicks) {
    const { moves, stacks, numbers } = this.turn;
    const fitting = this.#fitting(clicks).map((index) => moves[index]);
    const isLast = fitting.length === 1 && fitting[0].clicks.length === clicks.length;
    const isBare = kind === "square" && !(place in stacks) && !(place in numbers);
    const { width, height } = this.box(place);
    const fills = isLast ? fitting[0].changes.filter((each) => !(each in stacks)) : [];
    return {
      place,
      kind: kind === "square" && !isBare ? "source" : kind,
      label: `${isLast ? "" : "begin "}${fitting.slice(0, 3).map(({ name }) => name).join(" or ")}`,
      act: () => this.#pick(clicks),
      point: (isOver) => this.#preview(isOver && fills.length > 1 ? fills : []),
      centre: this.slot(place),
      radius: Math.min(isBare ? 10 : 34, Math.min(width, height) * (isBare ? 0.2 : 0.45)),
    };
  }

  /** Shows the places that one piece would cover. */
  #preview(places) {
    this.layers.dice.replaceChildren(...places.map((place) => svg("rect", { class: "preview", ...this.box(place) })));
  }

  #marks() {
    const picked = this.#picked;
    const marks = new Map();
    this.#next = new Map();
    const add = (place, kind, clicks, changes = {}) => {
      if (marks.has(place)) return;
      marks.set(place, { ...this.#mark(place, kind, clicks), ...changes });
      if (kind.startsWith("target")) this.#next.set(place, clicks);
    };
    const addTargets = (clicks) => {
      for (const place of this.#nextPlaces(clicks)) add(place, "target", [...clicks, place]);
      for (const path of this.#shortCuts(clicks)) add(path.at(-1), "target far", path);
    };
    if (picked.length) {
      addTargets(picked);
      // A second click on a piece plays its only move, or the one that ends there, or lets go of it.
      const [only, other] = this.#whole(picked).length ? this.#whole(picked) : this.#fitting(picked);
      const act = () => (other === undefined ? this.#play(only) : this.#letGo());
      add(picked.at(-1), "source selected", picked, { label: "picked", act });
    }
    const firsts = picked.length > 1 || this.#asks ? [] : this.#nextPlaces([]);
    for (const place of firsts) add(place, "square", [place]);
    // Where only one piece can move, as a pawn among walls, it need not be picked up.
    const pieces = firsts.filter((place) => place in this.turn.stacks);
    if (!picked.length && pieces.length === 1) {
      for (const place of this.#nextPlaces(pieces)) if (!(place in this.turn.stacks)) add(place, "square", [...pieces, place]);
    }
    return [...marks.values()];
  }

  #offerMoves() {
    const marks = this.mayMove ? this.#marks() : [];
    this.#preview([]);
    this.#ask(this.mayMove && this.#asks ? this.#whole(this.#picked) : []);
    this.offer(marks);
    this.root.classList.toggle("draggable", marks.some(({ kind }) => kind.startsWith("source")) && this.picture.slides);
    for (const button of this.buttons.children) {
      button.disabled = !this.mayMove || this.#placeless(button.textContent) === undefined;
    }
  }

  /** Offers the moves at `indices` over the board, away from the place that they concern. */
  #ask(indices) {
    const moves = indices.map((index) => this.turn.moves[index]);
    const facesDiffer = new Set(moves.map(({ face }) => face)).size === moves.length;
    const choice = ({ name, face, changes }, number) => {
      const picture = facesDiffer && face && svg("svg", { viewBox: "-40 -40 80 80", "aria-hidden": "true" });
      if (picture) picture.innerHTML = face;
      const show = () => this.#preview(changes.filter((place) => !(place in this.turn.stacks)));
      return html("button", { onclick: () => this.#play(indices[number]), onpointerenter: show, onfocus: show }, picture || null, name);
    };
    this.prompt.replaceChildren(...(moves.length ? [html("b", {}, "Which move?"), ...moves.map(choice)] : []));
    if (!moves.length) return;
    const isHigh = this.slot(this.#picked.at(-1))[1] < this.field / 2;
    this.prompt.style.top = `${(isHigh ? 0.52 * this.field : 8) * (this.root.clientWidth / this.picture.size[0])}px`;
    if (this.byKeyboard) this.prompt.querySelector("button").focus({ preventScroll: true });
  }

  #grab(down) {
    const place = down.target.closest(".mark")?.dataset.place;
    const { turn } = this;
    const clicks = place === this.#picked.at(-1) ? this.#picked : [place];
    const isTarget = this.isMidMove && this.#next.has(place);
    if (down.button || !place || isTarget || !this.#nextPlaces(clicks).length) return;
    this.drag(down, this.pieces.get(place)?.at(-1), {
      isCurrent: () => turn === this.turn && this.mayMove,
      lift: () => this.#pick(clicks),
      drop: (isOver) => {
        const [, path] = [...this.#next].find(([target]) => isOver(target)) ?? [];
        if (path) this.#pick(path);
        else this.#draw();
      },
    });
  }

  get isMidMove() {
    return this.#picked.length > 0;
  }

  #letGo() {
    if (this.isMidMove) this.#pick([]);
  }

  /** Takes back the last hop, or lets go of the piece. */
  undoStep() {
    if (!this.isMidMove) return false;
    this.#pick(this.#picked.length > 2 ? this.#picked.slice(0, -1) : []);
    return true;
  }

  /** An arrow for a piece that goes somewhere, and otherwise a ring on each place concerned. */
  #trace(move, kind, radius) {
    if (!move) return [];
    const { clicks, changes } = move;
    const rings = (places) =>
      places.map((place) => {
        const { width, height } = this.box(place);
        return this.circle(`ring ${kind}`, this.slot(place), Math.min(radius, 0.45 * Math.min(width, height)));
      });
    const { stacks } = this.turn;
    if (!this.picture.slides || clicks.length < 2 || !(clicks[0] in stacks)) {
      return rings([...new Set([...clicks, ...changes.filter((place) => !clicks.length || !(place in stacks))])]);
    }
    const route = clicks.filter((place, index) => index < 2 || place === clicks[0] || !(place in stacks));
    const arrows = route.slice(1).map((to, index) => {
      const [start, end] = [this.slot(route[index]), this.slot(to)];
      const via = [(start[0] + end[0]) / 2, (start[1] + end[1]) / 2 + (kind === "played" ? 24 : -24)];
      return this.arrow(kind, start, via, end);
    });
    return [...arrows, ...rings(clicks.filter((place) => !route.includes(place)))];
  }

  /** A dot where the last move began and ended, and a cross where it captured. */
  #recent({ clicks, changes }) {
    const { stacks, numbers } = this.turn;
    const ends = new Set([...clicks.slice(0, 1), clicks.findLast((place) => place in stacks) ?? clicks.at(-1)].filter(Boolean));
    const dots = [...ends].map((place) => {
      const [x, y] = this.slot(place);
      const isCovered = place in numbers || this.turn.faces[place]?.includes("<text");
      return this.circle("recent", isCovered && this.box(place).height > 60 ? [x + 26, y - 26] : [x, y], 7);
    });
    const crosses = changes
      .filter((place) => !(place in stacks) && !ends.has(place))
      .map((place) => svg("path", { class: "taken", d: `M${this.slot(place)}m-16 -16l32 32m0 -32l-32 32` }));
    return [...dots, ...crosses];
  }

  annotate({ recent, played, advised, ranking = [] }) {
    const { moves, numbers } = this.turn;
    const lowered = (place, by) => [this.slot(place)[0], this.slot(place)[1] + (place in numbers ? by : 0)];
    const values = (areAlike(ranking) ? [] : ranking)
      .filter(({ index }) => moves[index].clicks.length === 1 && this.#fitting(moves[index].clicks).length === 1)
      .filter(({ index }) => this.box(moves[index].clicks[0]).width > 66 || index === ranking[0].index)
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
      ...(recent ? this.#recent(recent) : []),
      ...this.#trace(played === advised ? null : played, "played", 34),
      ...this.#trace(advised, "advised", 34),
      ...values,
    );
  }
}
