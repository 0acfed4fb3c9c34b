// The game's own drawing in text. Moves are picked from the list.

import { html } from "./dom.js";

export class PlainBoard {
  how = "Pick a move from the list.";

  constructor(host) {
    this.drawing = html("pre");
    host.replaceChildren(this.drawing);
  }

  async show({ turn }) {
    this.turn = turn;
    // The type shrinks to fit the widest drawing so far.
    this.columns = Math.max(this.columns ?? 1, ...turn.drawing.split("\n").map((line) => line.length));
    this.drawing.style.setProperty("--columns", this.columns);
  }

  listed({ moves }) {
    return [...moves.keys()];
  }

  /** Pointing at a move shows the position after it. */
  annotate({ pointed }) {
    this.drawing.textContent = (pointed ?? this.turn).drawing;
    this.drawing.classList.toggle("preview", Boolean(pointed));
  }

  async perform() {}

  undoStep() {
    return false;
  }
}
