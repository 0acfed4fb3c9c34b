// The games of this tab: the one on the table, and the others of a pasted match. They are stored
// under the game's rules, so they outlast a reload and a restart of the server.

import { ask } from "./server.js";
import { YOU } from "./table.js";
import { GameTree } from "./tree.js";

export class Shelf {
  /** What was pasted, the number and players of each game in it, and which of them is open. */
  #text = "";
  titles = [];
  index = 0;
  /** The games that have been opened, packed, by their index. */
  #packed = {};

  constructor(setup, table) {
    Object.assign(this, { setup, table, key: JSON.stringify(setup.rules) });
  }

  /** In words, what was played here and would be missed; or nothing. */
  get atStake() {
    const has = (key) => Object.values(this.#packed).some((packed) => packed[key]);
    if (has("hasVariations")) return `the ${this.titles.length > 1 ? "games and their" : "game and its"} variations`;
    return has("isUnfinished") ? "the unfinished game" : "";
  }

  #store(name, value) {
    try {
      sessionStorage.setItem(`${name} ${this.key}`, JSON.stringify(value));
      return true;
    } catch {
      return false; // storage is full or forbidden
    }
  }

  #stored(name) {
    try {
      return JSON.parse(sessionStorage.getItem(`${name} ${this.key}`));
    } catch {
      return null;
    }
  }

  /** Says whether a reload would now bring everything back. */
  save(menus) {
    const { titles, index } = this;
    this.#packed[index] = this.table.tree.pack();
    return this.#store("games", { server: this.setup.server, menus, titles, index, packed: this.#packed });
  }

  /** The menus and the tree as they were saved, and whether by another server; or null. */
  async restore() {
    const kept = this.#stored("games");
    if (!kept) return null;
    const tree = await GameTree.unpack(kept.packed[kept.index]);
    [this.#text, this.titles, this.index, this.#packed] = [this.#stored("text") ?? "", kept.titles, kept.index, kept.packed];
    return { tree, menus: kept.menus, isRestarted: kept.server !== this.setup.server };
  }

  #replace(text, titles) {
    [this.#text, this.titles, this.index, this.#packed] = [text, titles, 0, {}];
    this.#store("text", titles.length > 1 ? text : "");
  }

  async startAnew() {
    const tree = GameTree.ofLine(await ask("new", {}), this.table.seats.map(({ name }) => name));
    tree.live = tree.main;
    this.#replace("", []);
    this.table.open(tree);
  }

  /** Reads one game of `text`, and changes nothing yet. */
  async read(text, index = 0) {
    if (new Blob([JSON.stringify({ text, index })]).size > this.setup.maxBytes) {
      throw new Error(`Paste at most ${this.setup.maxBytes.toLocaleString("en")} bytes.`);
    }
    const line = await ask("read", { text, index });
    const { seats } = this.table;
    const named = line.names.map((name, seat) => name || this.setup.sides[seat]);
    const isPosition = !line.choices.length && !line.names.some(Boolean);
    const tree = GameTree.ofLine(line, isPosition ? seats.map(({ name }) => name) : named);
    const { main } = tree;
    if (line.ending && main.turn.roll === null) {
      // The dice that are thrown if someone plays on from there.
      main.turn = await ask("turn", tree.moment(main));
    }
    if (tree.isOver(main)) tree.cursor = 0;
    else if (isPosition && seats[main.turn.seat].name === YOU) tree.live = main;
    return { text, tree, titles: line.games, notes: line.notes };
  }

  /** Puts what `read` gave on the table, in place of all else. */
  open({ text, tree, titles }) {
    this.#replace(text, titles);
    this.table.open(tree);
  }

  /** Turns to another game of the pasted text. Each keeps its variations. */
  async turnTo(index) {
    const packed = this.#packed[index];
    const tree = packed ? await GameTree.unpack(packed) : (await this.read(this.#text, index)).tree;
    this.index = index;
    this.table.open(tree);
  }
}
