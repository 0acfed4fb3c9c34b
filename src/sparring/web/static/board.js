// What drawn boards share: a backdrop, pieces that stack on places, and marks to click.
//
// Every board has `show(view)`, `annotate(notes)`, `listed(turn)`, `perform(turn, move, signal)`
// and `undoStep()`, and calls `onMove(index)` once a person has made a whole move.

import { animate, svg } from "./dom.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const DRAG_PIXELS = 6;

export class Board {
  /** For each place, its pieces from the bottom up. */
  pieces = new Map();
  stacks = {};
  /** Whether the other side of the board is at the bottom. */
  isTurned = false;
  /** Whether turning it also swaps left and right. A backgammon board's home stays on the right. */
  rotates = true;

  constructor(host, picture, onMove) {
    Object.assign(this, { picture, onMove, how: picture.how });
    const [width, height] = picture.size;
    this.layers = Object.fromEntries(
      ["backdrop", "panel", "labels", "dice", "pieces", "counts", "marks", "notes"].map((name) => [
        name,
        svg("g", { class: name }),
      ]),
    );
    // These and the pieces' faces are Sparring's own drawings, with any text escaped.
    this.layers.backdrop.innerHTML = picture.backdrop;
    this.layers.panel.innerHTML = picture.panel;
    /** The height of the part that turns. */
    this.field = height - picture.panelHeight;
    this.root = svg("svg", { viewBox: `0 0 ${width} ${height}` }, ...Object.values(this.layers));
    this.root.style.background = picture.ground;
    host.replaceChildren(this.root);
    addEventListener("keydown", () => (this.byKeyboard = true), true);
    addEventListener("pointerdown", () => (this.byKeyboard = false), true);
  }

  #seen(x, y) {
    if (!this.isTurned || y > this.field) return [x, y];
    return [this.rotates ? this.picture.size[0] - x : x, this.field - y];
  }

  /** Puts the side of seat `near` at the bottom, with the labels for seat `mover`. */
  face(near, mover) {
    const { bottom, labels, size } = this.picture;
    this.isTurned = bottom !== null && near !== bottom;
    this.layers.backdrop.setAttribute("transform", `rotate(${this.isTurned && this.rotates ? 180 : 0} ${size[0] / 2} ${this.field / 2})`);
    const label = ({ text, colour, size, ...at }) => {
      const [x, y] = this.#seen(at.x, at.y);
      return svg("text", { x, y, fill: colour, "font-size": size }, text);
    };
    this.layers.labels.replaceChildren(...labels.filter(({ seat }) => (seat ?? mover) === mover).map(label));
  }

  /** Where a click means `place`. */
  box(place) {
    const { box, reach } = this.picture.places[place];
    const [left, top, width, height] = reach ?? box;
    const [x, y] = this.#seen(left + width / 2, top + height / 2);
    return { x: x - width / 2, y: y - height / 2, width, height };
  }

  /** The centre of the piece at `level` of a place, counting from 0. */
  slot(place, level = 0) {
    const { box, y, rise, room } = this.picture.places[place];
    const down = y + rise * Math.max(0, Math.min(level, room - 1));
    return this.#seen(box[0] + box[2] / 2, down);
  }

  /** Shows `stacks`. A piece that has left one place slides to another if `slides`, or turns over. */
  arrange(stacks, slides, faces = {}) {
    const spare = [[], [], []];
    for (const [place, pile] of this.pieces) {
      const [seat, count] = stacks[place] ?? [];
      const former = this.stacks[place]?.[0];
      spare[former]?.push(...pile.splice(seat === former ? count : 0));
    }
    const counts = [];
    for (const [place, [seat, count]] of Object.entries(stacks)) {
      const pile = this.pieces.get(place) ?? [];
      const { shape, room } = this.picture.places[place];
      while (pile.length < count) {
        const alike = Math.max(0, spare[seat].findIndex(({ face }) => face === faces[place]));
        const piece = (slides && spare[seat].splice(faces[place] ? alike : -1, 1)[0]) || this.#newPiece(place in this.stacks, slides);
        this.layers.pieces.append(piece);
        pile.push(piece);
      }
      const face = faces[place] ?? `<use href="#${shape}${seat}"/>`;
      for (const piece of pile) if (piece.face !== face) piece.firstChild.innerHTML = piece.face = face;
      this.pieces.set(place, pile);
      const [x, y] = this.slot(place, count);
      const fill = this.picture.colours[1 - seat];
      if (count > room) counts.push(svg("text", { class: "count", x, y, fill }, String(count)));
    }
    spare.flat().forEach((piece) => piece.remove());
    // A piece that was lifted above the others slides only from a place that has been laid out.
    if (slides && Object.keys(this.stacks).length) this.root.getBoundingClientRect();
    for (const [place, pile] of this.pieces) {
      pile.forEach((piece, level) => this.put(piece, this.slot(place, level)));
    }
    this.layers.counts.replaceChildren(...counts);
    this.stacks = stacks;
  }

  #newPiece(turnsOver, slides) {
    const face = svg("g");
    const from = turnsOver ? "scaleX(0)" : "scale(1.3)";
    if (!slides) animate(face, { transform: [from, "none"] }, turnsOver ? 380 : 200);
    return svg("g", { class: "piece" }, face);
  }

  put(piece, [x, y]) {
    piece.style.transform = `translate(${x}px, ${y}px)`;
  }

  /** True from a drop until the click that the browser sends after it has passed. */
  wasDropped = false;

  /**
   * Follows the pointer that went `down`, with `piece` if there is one, for as long as `isCurrent()`.
   * Calls `lift()` once it has moved, and then `drop(isOver)`, which can ask whether it is over a place.
   */
  drag(down, piece, { isCurrent, lift, drop }) {
    const listening = new AbortController();
    const listen = (type, handler) => addEventListener(type, handler, { signal: listening.signal });
    const point = ({ clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(this.root.getScreenCTM().inverse());
    let isLifted = false;
    listen("pointermove", (event) => {
      if (!isCurrent()) return;
      if (!isLifted) {
        if (Math.hypot(event.x - down.x, event.y - down.y) < DRAG_PIXELS) return;
        isLifted = true;
        this.root.setPointerCapture(event.pointerId);
        lift();
        piece?.classList.add("held");
        if (piece) this.layers.pieces.append(piece);
      }
      if (piece) this.put(piece, [point(event).x, point(event).y]);
    });
    const release = (event) => {
      listening.abort();
      if (!isLifted) return;
      piece?.classList.remove("held");
      this.wasDropped = true;
      setTimeout(() => (this.wasDropped = false));
      const { x, y } = point(event);
      const isOver = (place, slack = 0) => {
        const box = this.box(place);
        const isWithin = x >= box.x && x <= box.x + box.width && y >= box.y - slack && y <= box.y + box.height + slack;
        return isWithin && event.type === "pointerup";
      };
      if (isCurrent()) drop(isOver);
    };
    listen("pointerup", release);
    listen("pointercancel", release);
  }

  circle(kind, [cx, cy], r) {
    return svg("circle", { class: kind, cx, cy, r });
  }

  /** An arrow that bows towards the point `via`. */
  arrow(kind, [x, y], [viaX, viaY], [endX, endY]) {
    const heading = Math.atan2(endY - viaY, endX - viaX);
    const barb = (turn) => [endX - 22 * Math.cos(heading + turn), endY - 22 * Math.sin(heading + turn)];
    const d = `M${x} ${y}Q${viaX} ${viaY} ${endX} ${endY}M${barb(0.55)}L${endX} ${endY}L${barb(-0.55)}`;
    return svg("path", { class: `arrow ${kind}`, d });
  }

  /** Offers `marks`, each {place, kind, label, centre, radius, act, point}. The first takes the focus. */
  offer(marks) {
    const layer = this.layers.marks;
    this.hadFocus ||= layer.contains(document.activeElement);
    const nodes = marks.map((mark, index) =>
      svg(
        "g",
        {
          class: `mark ${mark.kind}`,
          role: "button",
          tabindex: index ? -1 : 0,
          "aria-label": mark.label,
          "data-place": mark.place,
          onclick: (event) => (event.stopPropagation(), mark.act()),
          onpointerenter: () => mark.point?.(true),
          onpointerleave: () => mark.point?.(false),
          onfocus: () => mark.point?.(true),
          onblur: () => mark.point?.(false),
          onkeydown: (event) => this.#onKey(event, marks, index),
        },
        svg("rect", { ...this.box(mark.place), rx: 6 }),
        this.circle(null, mark.centre, mark.radius),
      ),
    );
    layer.replaceChildren(...nodes);
    if (!nodes.length) return;
    const isFree = document.activeElement === document.body;
    if (this.hadFocus && this.byKeyboard && isFree) nodes[0].focus({ preventScroll: true });
    this.hadFocus = false;
  }

  #onKey(event, marks, current) {
    if (event.key === "Enter" || event.key === " ") marks[current].act();
    else if (event.key in ARROWS) {
      // Left and right run through every mark as one reads; up and down, column by column.
      const [across, down] = ARROWS[event.key];
      const corner = (index) => this.box(marks[index].place);
      const [major, minor] = across ? ["y", "x"] : ["x", "y"];
      const order = [...marks.keys()].sort(
        (a, b) => corner(a)[major] - corner(b)[major] || corner(a)[minor] - corner(b)[minor],
      );
      const next = order.at((order.indexOf(current) + across + down) % order.length);
      this.layers.marks.children[next].focus({ preventScroll: true });
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  async perform() {}

  undoStep() {
    return false;
  }
}
