// A game with all its variations. No move is ever removed from it.
//
// A node is {parent, ply, choice, turn, players, by, children}: move `choice` of the parent's turn,
// made by `by`, leads to `turn`. `players` are the names in the two seats when it was made. `byHand`
// marks a person's move, and `isOwn` one that was made on this page and would be missed.

import { ask } from "./server.js";

export function pathTo(node) {
  const path = [];
  for (; node; node = node.parent) path.push(node);
  return path.reverse();
}

/** The game up to `node`, as the server takes it. */
export function courseTo(node) {
  const [root, ...rest] = pathTo(node);
  return { start: root.turn.position, plies: rest.map(({ parent, choice }) => [parent.turn.roll, choice]) };
}

export class GameTree {
  nodes = [];
  /** The last node of the game itself. Every other line is a variation. */
  main = null;
  /** The nodes of the line on show, and the ply of the position on show. */
  line = [];
  cursor = 0;
  /** The node at which the players are to go on, if any. Anywhere else the game is at rest. */
  live = null;

  /** A record's main line is fixed. `ending` says why one that was not played out has a winner. */
  constructor({ number, isRecord = false, ending = null }) {
    Object.assign(this, { number, isRecord, ending });
  }

  /** From the server's `turns`, of which each leads to the next by one of the `choices`. */
  static ofLine({ number, turns, choices, ending }, players) {
    const tree = new GameTree({ number, ending, isRecord: choices.length > 0 });
    for (const [ply, turn] of turns.entries()) {
      const by = players[turns[ply - 1]?.seat];
      tree.main = tree.add(tree.main, { choice: choices[ply - 1], turn, players, by });
    }
    tree.show(tree.main);
    return tree;
  }

  add(parent, facts) {
    const node = { ...facts, parent, ply: parent ? parent.ply + 1 : 0, children: [] };
    parent?.children.push(node);
    this.nodes.push(node);
    return node;
  }

  /** Shows the line that ends at `tip`. */
  show(tip, cursor = tip.ply) {
    Object.assign(this, { line: pathTo(tip), cursor });
  }

  get node() {
    return this.line[this.cursor];
  }

  get tip() {
    return this.line.at(-1);
  }

  isOver(node) {
    return node.turn.points !== null || Boolean(this.ending && node === this.main);
  }

  /** The last ply that the line to `tip` shares with the main one. */
  fork(tip = this.tip) {
    const main = pathTo(this.main);
    return pathTo(tip).findLastIndex((node, ply) => node === main[ply]);
  }

  /** The ends of all lines, the main one first. */
  get tips() {
    const leaves = this.nodes.filter(({ children }) => !children.length);
    return [...new Set([this.main, ...leaves, this.tip])];
  }

  /** Whether the game itself was played here, and is still open. */
  get isUnfinished() {
    return !this.isOver(this.main) && pathTo(this.main).some((node) => node.isOwn);
  }

  get hasVariations() {
    const main = new Set(pathTo(this.main));
    return this.nodes.some((node) => node.isOwn && !main.has(node));
  }

  /** For each seat, all who made its moves in the line on show. The person has their latest name. */
  get names() {
    return this.tip.players.map((sitting, seat) => {
      const own = this.line.filter(({ parent }) => parent?.turn.seat === seat && !parent.turn.passes);
      const person = own.findLast(({ byHand }) => byHand)?.by;
      return [...new Set(own.map(({ by, byHand }) => (byHand ? person : by)))].join(" + ") || sitting;
    });
  }

  /** What the server has to know of `node`, or of one that is yet to be added. */
  moment(node) {
    const { position, roll } = node.turn;
    return { position, roll, past: courseTo(node), game: this.number, ply: node.ply };
  }

  /** The roll that was first thrown at `ply`, in any line. */
  rollAt(ply) {
    return this.nodes.find((node) => node.ply === ply && node.turn.roll !== null)?.turn.roll;
  }

  /** Small enough to store: the server can describe each turn again. */
  pack() {
    const places = new Map(this.nodes.map((node, place) => [node, place]));
    const nodes = this.nodes.map(({ parent, choice, turn: { position, roll }, players, by, byHand, isOwn }) => ({
      parent: places.get(parent), choice, position, roll, players, by, byHand, isOwn,
    }));
    const [main, tip, live] = [this.main, this.tip, this.live].map((node) => places.get(node));
    const { number, isRecord, ending, cursor, isUnfinished, hasVariations } = this;
    return { number, isRecord, ending, cursor, nodes, main, tip, live, isUnfinished, hasVariations };
  }

  static async unpack(packed) {
    const tree = new GameTree(packed);
    for (const { parent, position, roll, ...facts } of packed.nodes) {
      tree.add(tree.nodes[parent] ?? null, { ...facts, turn: { position, roll } });
    }
    const waiting = [...tree.nodes];
    const describe = async () => {
      for (let node; (node = waiting.pop()); ) {
        node.turn = await ask("turn", tree.moment(node));
      }
    };
    await Promise.all([describe(), describe(), describe(), describe()]);
    Object.assign(tree, { main: tree.nodes[packed.main], live: tree.nodes[packed.live] ?? null });
    tree.show(tree.nodes[packed.tip], packed.cursor);
    return tree;
  }
}
