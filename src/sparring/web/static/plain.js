// The game's own drawing in text. Moves are picked from the list.

import { html } from "./dom.js";

export class PlainBoard {
  how = "Pick a move from the list.";

  constructor(host) {
    this.drawing = html("pre");
    host.replaceChildren(this.drawing);
  }

  async show({ turn }) {
    this.drawing.textContent = turn.drawing;
  }

  needsList() {
    return true;
  }

  annotate() {}

  async perform() {}

  undoStep() {
    return false;
  }
}
