// A backgammon board. A move is made one checker at a time, along the server's graph of legal steps.

import { Board } from "./board.js";
import { drawDice } from "./dice.js";
import { pause, svg } from "./dom.js";
import { ask } from "./server.js";

const RADIUS = 27;

function afterStep(stacks, { from, to, hits }, seat) {
  const next = { ...stacks };
  const add = (place, owner, change) => {
    const count = (next[place]?.[1] ?? 0) + change;
    if (count) next[place] = [owner, count];
    else delete next[place];
  };
  if (hits) {
    add(to, 1 - seat, -1);
    add(`bar${1 - seat}`, 1 - seat, 1);
  }
  add(from, seat, -1);
  add(to, seat, 1);
  return next;
}

export class CheckersBoard extends Board {
  rotates = false;
  /** The steps made so far in this turn, as a list for each action of the hand. */
  #made = [];
  #stages = null;
  #selected = null;

  constructor(...settings) {
    super(...settings);
    this.root.addEventListener("pointerdown", (event) => this.#grab(event));
    this.root.addEventListener("click", () => this.wasDropped || this.#select(null));
    addEventListener("keydown", ({ key }) => key === "Escape" && this.#select(null));
  }

  listed() {
    return [];
  }

  async show({ turn, near, mayMove, signal }) {
    const thrown = turn !== this.turn;
    this.turn = turn;
    this.face(near, turn.seat);
    [this.#made, this.#stages, this.#selected] = [[], null, null];
    this.arrange(turn.stacks, true);
    this.#showDice(thrown);
    this.#offerSteps();
    if (mayMove) {
      this.#stages = await ask("steps", { position: turn.position, roll: turn.roll }, signal);
      this.#offerSteps();
    }
  }

  #showDice(thrown) {
    const { dice, seat } = this.turn;
    const pair = [...(dice ?? "")].map(Number);
    const values = pair[0] === pair[1] ? [...pair, ...pair] : pair;
    const x = this.box(seat === Number(this.isTurned) ? "3" : "9").x;
    const [body, ink] = seat ? [this.picture.colours[1], "#fff"] : ["#f7f3e8", "#22262b"];
    const used = this.turn.passes ? values : this.#made.flat().map(({ die }) => die);
    const centre = [x, this.picture.size[1] / 2];
    this.layers.dice.replaceChildren(...drawDice({ values, used, centre, body, ink, thrown }));
  }

  get #stage() {
    return this.#stages?.at(this.#made.at(-1)?.at(-1).next ?? -1);
  }

  /** The steps to each place that one checker can reach. A choice of ways is left to the hand. */
  #routes(source) {
    const routes = new Map();
    let frontier = this.#stage.steps.filter(({ from }) => from === source).map((step) => [step]);
    while (frontier.length) {
      for (const route of frontier) {
        const { to, next } = route.at(-1);
        const isRival = (other) => other.at(-1).to === to && other.at(-1).next !== next;
        if (!routes.has(to) && (route.length === 1 || !frontier.some(isRival))) routes.set(to, route);
      }
      frontier = frontier.flatMap((route) => {
        const { to, next } = route.at(-1);
        const onward = this.#stages[next].steps.filter(({ from }) => from === to);
        return onward.map((step) => [...route, step]);
      });
    }
    return routes;
  }

  #describe(place) {
    if (Number.isNaN(Number(place))) return place.slice(0, 3);
    return `point ${this.turn.seat ? 25 - place : place}`;
  }

  #offerSteps() {
    const height = (place) => (this.stacks[place]?.[0] === this.turn.seat ? this.stacks[place][1] : 0);
    const mark = (place, kind, label, level, act) => {
      return { place, kind, label, act, centre: this.slot(place, level), radius: RADIUS };
    };
    const routes = this.#selected ? this.#routes(this.#selected) : new Map();
    const targets = [...routes].map(([place, route]) => {
      const level = height(place) + (place.startsWith("off") ? 1 : 0);
      return mark(place, "target", `to ${this.#describe(place)}`, level, () => this.#make(route));
    });
    const sources = [...new Set(this.#stage?.steps.map(({ from }) => from))]
      .filter((place) => !routes.has(place))
      .map((place) => {
        const isHeld = place === this.#selected;
        const act = () => (isHeld ? this.#make([...routes.values()][0]) : this.#select(place));
        const kind = isHeld ? "source selected" : "source";
        return mark(place, kind, `from ${this.#describe(place)}`, height(place) - 1, act);
      });
    this.root.classList.toggle("draggable", sources.length > 0);
    this.offer([...targets, ...sources]);
  }

  #select(place) {
    if (place === this.#selected) return;
    this.#selected = place;
    this.#offerSteps();
  }

  #make(route) {
    this.#made.push(route);
    this.#showSteps();
    if (this.#stage.move !== null) this.onMove(this.#stage.move, { isShown: true });
  }

  #showSteps() {
    const { stacks, seat } = this.turn;
    this.#selected = null;
    this.arrange(this.#made.flat().reduce((now, step) => afterStep(now, step, seat), stacks), true);
    this.#showDice(false);
    this.#offerSteps();
    this.onStep?.();
  }

  get isMidMove() {
    return this.#made.length > 0 && this.#stage.move === null;
  }

  undoStep() {
    if (!this.isMidMove) return false;
    this.#made.pop();
    this.#showSteps();
    return true;
  }

  #grab(down) {
    const source = down.target.closest(".mark")?.dataset.place;
    if (down.button || !this.#stage?.steps.some(({ from }) => from === source)) return;
    const stage = this.#stage;
    this.drag(down, this.pieces.get(source).at(-1), {
      isCurrent: () => stage === this.#stage,
      lift: () => this.#select(source),
      drop: (isOver) => {
        const [, route] = [...this.#routes(source)].find(([place]) => isOver(place, 40)) ?? [];
        if (route) this.#make(route);
        else this.arrange(this.stacks, true);
      },
    });
  }

  /** Plays `move` out, checker by checker. */
  async perform(turn, move, signal) {
    [this.#made, this.#stages, this.#selected] = [[], null, null];
    this.#offerSteps();
    let { stacks } = turn;
    for (const step of move.gesture ?? []) {
      stacks = afterStep(stacks, step, turn.seat);
      this.arrange(stacks, true);
      await pause(400, signal);
    }
  }

  #arrows(move, kind, bend) {
    let { stacks } = this.turn;
    const alike = new Map();
    for (const step of move?.gesture ?? []) {
      const way = `${step.from}/${step.to}`;
      alike.set(way, [...(alike.get(way) ?? []), step]);
    }
    return [...alike.values()].flatMap((steps) => {
      const [step] = steps;
      const [x, y] = this.slot(step.from, stacks[step.from][1] - 1);
      stacks = steps.reduce((now, each) => afterStep(now, each, this.turn.seat), stacks);
      const [endX, endY] = this.slot(step.to, stacks[step.to][1] - 1);
      // The arrow bows towards the middle of the board, clear of the other checkers.
      const inwards = y + endY > this.picture.size[1] ? -bend : bend;
      const [viaX, viaY] = [(x + endX) / 2, (y + endY) / 2 + inwards];
      const middle = { class: "times", x: viaX, y: viaY - inwards / 2 };
      const times = steps.length > 1 ? [svg("text", middle, `×${steps.length}`)] : [];
      return [this.arrow(kind, [x, y], [viaX, viaY], [endX, endY]), ...times];
    });
  }

  #landings(move) {
    const arrived = {};
    for (const { from, to } of move?.gesture ?? []) {
      if (arrived[from]) arrived[from] -= 1;
      arrived[to] = (arrived[to] ?? 0) + 1;
    }
    return Object.entries(arrived).flatMap(([place, count]) => {
      const height = this.turn.stacks[place]?.[1];
      const { room } = this.picture.places[place];
      const top = height > room ? room - 2 : height - 1; // a tall stack's top shows its size
      return Array.from({ length: count }, (_, n) => this.circle("recent", this.slot(place, top - n), 6));
    });
  }

  annotate({ recent, played, advised }) {
    const notes = [
      ...this.#landings(recent),
      ...this.#arrows(played === advised ? null : played, "played", 110),
      ...this.#arrows(advised, "advised", 55),
    ];
    this.layers.notes.replaceChildren(...(this.stacks === this.turn.stacks ? notes : []));
  }
}
