// The menus: who plays each seat, and who judges the moves.

import { byId, html } from "./dom.js";
import { YOU } from "./table.js";

const SEATS = ["seat0", "seat1"];
const ROLES = [...SEATS, "coach"];
const PREFERENCES = ["pace", "variety"];
const PERSON = "person";

const option = (value, text) => html("option", { value }, String(text));

function spoken(budget) {
  const [, isTree, amount, unit] = budget.match(/^(mcts:)?(\d+)(\w*)$/);
  const count = Number(amount).toLocaleString("en");
  return isTree ? `tree of ${count}` : unit === "n" ? `${count} nodes` : `${count} ${unit}`;
}

export class Settings {
  /** `onChange(role)` hears of each change to a menu. */
  constructor({ players, sides, coach, opponent, levels }, onChange) {
    Object.assign(this, { players, sides, levels });
    for (const [seat, id] of SEATS.entries()) {
      byId(`${id}-side`).append(sides[seat]);
      byId(id).append(option(PERSON, YOU));
      byId(`${id}-search`).ariaLabel = `How far ${sides[seat]} searches`;
      this.#listPlayers(id, () => true, seat ? opponent : PERSON);
    }
    this.#listPlayers("coach", ({ judges }) => judges, coach);
    for (const role of ROLES) {
      byId(role).onchange = () => (this.#set(role, byId(role).value), onChange(role));
      byId(`${role}-search`).onchange = () => onChange(role);
    }
    for (const id of PREFERENCES) byId(id).onchange = () => (this.#setPace(), onChange(id));
    byId("swap").onclick = () => {
      const [first, second] = SEATS.map((id) => [byId(id).value, byId(`${id}-search`).value]);
      this.#set("seat0", ...second);
      this.#set("seat1", ...first);
      onChange("seat0");
    };
  }

  #setPace() {
    document.documentElement.style.setProperty("--pace", byId("pace").value);
  }

  #listPlayers(id, isOffered, chosen) {
    const groups = new Map();
    const isLevel = ([, { name }]) => this.levels.includes(name);
    [...this.players.entries()].sort((a, b) => isLevel(b) - isLevel(a)).forEach(([place, player]) => {
      if (!isOffered(player)) return;
      if (!groups.has(player.group)) groups.set(player.group, html("optgroup", { label: player.group }));
      groups.get(player.group).append(option(place, player.name));
    });
    byId(id).append(...groups.values());
    this.#set(id, chosen);
  }

  #set(role, place, search) {
    byId(role).value = place;
    const { maxDepth = 0, budgets = [], depth, coachingDepth } = this.players[place] ?? {};
    const menu = byId(`${role}-search`);
    const depths = Array.from({ length: maxDepth || 1 }, (_, n) => option(n + 1, `depth ${n + 1}`));
    const levels = role === "coach" ? [] : this.levels.map((level) => option(level, level));
    menu.replaceChildren(...(maxDepth ? levels : []), ...depths, ...budgets.map((budget) => option(budget, spoken(budget))));
    const isOffered = [...menu.options].some(({ value }) => value === search);
    menu.value = isOffered ? search : ((role === "coach" ? coachingDepth : depth) ?? 1);
    menu.hidden = !maxDepth;
  }

  /** Players go by name, since another server may list others. */
  get all() {
    const roles = ROLES.map((role) => {
      const { name, group } = this.players[byId(role).value] ?? {};
      return { name, group, search: byId(`${role}-search`).value };
    });
    return { roles, preferences: PREFERENCES.map((id) => byId(id).value) };
  }

  /** The reverse of `all`. Gives the names that are no longer on offer; a person takes such a seat. */
  restore({ roles, preferences }) {
    PREFERENCES.forEach((id, index) => (byId(id).value = preferences[index]));
    this.#setPace();
    return ROLES.flatMap((role, index) => {
      const { name, group, search } = roles[index];
      const place = this.players.findIndex((player) => player.name === name && player.group === group);
      if (place >= 0) this.#set(role, place, search);
      else if (role !== "coach") this.#set(role, PERSON);
      return name && place < 0 ? [name] : [];
    });
  }

  /** The name of the player in a role, and the part of a question that picks it. */
  #player(role) {
    const [player, search] = [Number(byId(role).value), byId(`${role}-search`).value];
    const { name, depth } = this.players[player];
    const asks = Number(search) ? { player, depth: Number(search) } : { player, budget: search };
    return { name: asks.depth === depth ? name : `${name.replace(/@\d+$/, "")}@${search}`, asks };
  }

  get coach() {
    return this.#player("coach");
  }

  get seats() {
    const arePeople = SEATS.map((id) => byId(id).value === PERSON);
    const person = (seat) => ({ name: arePeople[1 - seat] ? this.sides[seat] : YOU, asks: null });
    return SEATS.map((id, seat) => (arePeople[seat] ? person(seat) : this.#player(id)));
  }

  /** Whether the computer varies its first moves. */
  get varied() {
    const when = byId("variety").value;
    return when === "always" || (when === "computers" && this.seats.every(({ asks }) => asks));
  }
}
