// The menus: which side a person plays, against whom, and who judges the moves.

import { byId, html } from "./dom.js";

const MENUS = ["side", "opponent", "opponent-depth", "coach", "coach-depth", "pace"];
const HUMAN = { 0: [true, false], 1: [false, true], both: [true, true], none: [false, false] };

const option = (value, text) => html("option", { value }, String(text));

export class Settings {
  /** `onChange(id)` hears of each change to a menu. */
  constructor(setup, onChange) {
    this.players = setup.players;
    const sides = setup.sides.map((side, seat) => option(seat, side));
    byId("side").append(...sides, option("both", "both sides"), option("none", "neither"));
    this.#listPlayers("opponent", () => true, 0);
    this.#listPlayers("coach", ({ judges }) => judges, setup.coach);
    for (const id of MENUS) {
      byId(id).onchange = () => {
        this.#follow(id);
        onChange(id);
      };
    }
  }

  #listPlayers(id, isOffered, chosen) {
    const groups = new Map();
    this.players.forEach((player, place) => {
      if (!isOffered(player)) return;
      if (!groups.has(player.group)) groups.set(player.group, html("optgroup", { label: player.group }));
      groups.get(player.group).append(option(place, player.name));
    });
    byId(id).append(...groups.values());
    this.set(id, chosen);
  }

  /** Brings whatever depends on a menu into line with it. */
  #follow(id) {
    if (id === "pace") document.documentElement.style.setProperty("--pace", byId(id).value);
    if (id !== "opponent" && id !== "coach") return;
    const { maxDepth, depth, coachingDepth } = this.players[byId(id).value];
    const menu = byId(`${id}-depth`);
    menu.replaceChildren(...Array.from({ length: maxDepth || 1 }, (_, n) => option(n + 1, n + 1)));
    menu.value = id === "coach" ? coachingDepth : depth;
    menu.parentNode.hidden = !maxDepth;
  }

  set(id, value) {
    byId(id).value = value;
    this.#follow(id);
  }

  get all() {
    return MENUS.map((id) => [id, byId(id).value]);
  }

  get human() {
    return HUMAN[byId("side").value];
  }

  /** The "opponent" or the "coach". */
  player(id) {
    return { player: Number(byId(id).value), depth: Number(byId(`${id}-depth`).value) };
  }
}
