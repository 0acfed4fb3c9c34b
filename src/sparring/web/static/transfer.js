// The dialogs that take a pasted game in, give the game out as a file, and ask before replacing it.

import { byId, html, showProblem } from "./dom.js";
import { ask } from "./server.js";
import { courseTo } from "./tree.js";

/** Whether the games on the shelf may go: if one is unfinished or has variations, a person has to say so. */
export function mayReplace(shelf) {
  const dialog = byId("replace-dialog");
  if (!shelf.atStake) return true;
  byId("replace-title").textContent = `Replace ${shelf.atStake}?`;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "replace")));
}

export function enablePaste(setup, shelf, onOpen) {
  const dialog = byId("paste-dialog");

  async function open() {
    const pasted = await shelf.read(byId("pasted").value);
    dialog.close();
    if (!(await mayReplace(shelf))) return;
    onOpen(pasted.tree);
    shelf.open(pasted);
    showProblem("problem", pasted.notes.join("\n"));
  }

  const formats = Object.keys(setup.formats).join(", ");
  byId("paste-formats").textContent = `A game in a format such as ${formats}. Or a position:`;
  byId("pasted").placeholder = setup.example;
  byId("paste").onclick = () => {
    showProblem("paste-problem", "");
    dialog.showModal();
    byId("pasted").select();
  };
  byId("open").onclick = () => open().catch((error) => showProblem("paste-problem", error.message));
}

/** The line on show is saved, with its own players. */
export function enableDownload(setup, table) {
  const dialog = byId("download-dialog");

  async function save(format) {
    const { tip, main, ending, names } = table.tree;
    const pending = ending && tip === main && !ending.dice ? null : tip.turn.roll;
    const played = { ...courseTo(tip), names, format, pending };
    const text = await ask("write", { ...played, ending: tip === main ? ending : null });
    const href = URL.createObjectURL(new Blob([text]));
    html("a", { href, download: setup.game.replace(/\.py$/, "") + setup.formats[format] }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    dialog.close();
  }

  const button = ([format, suffix]) => {
    const onclick = () => save(format).catch((error) => showProblem("download-problem", error.message));
    const label = suffix === `.${format}` ? suffix : `${format} (${suffix})`;
    return html("button", { type: "button", class: "primary", onclick }, label);
  };
  byId("formats").prepend(...Object.entries(setup.formats).map(button));
  byId("download").onclick = () => {
    byId("download-title").textContent = `Download this ${table.tree.tip === table.tree.main ? "game" : "variation"}`;
    showProblem("download-problem", "");
    dialog.showModal();
  };
}
