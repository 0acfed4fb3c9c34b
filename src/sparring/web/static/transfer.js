// The dialogs that take a pasted game in, and give the game out as a file.

import { byId, html, showProblem } from "./dom.js";
import { ask } from "./server.js";

/** Calls `onRead(line)` with each line that is read. */
export function enablePaste(setup, onRead) {
  const [dialog, games] = [byId("paste-dialog"), byId("pasted-games")];
  let text = "";

  async function read(given, index) {
    if (new Blob([JSON.stringify({ text: given, index })]).size > setup.maxBytes) {
      throw new Error(`Paste at most ${setup.maxBytes.toLocaleString("en")} bytes.`);
    }
    const line = await ask("read", { text: given, index });
    text = given;
    const title = (names, n) => `${n + 1}. ${names.filter(Boolean).join(" – ") || "Game"}`;
    games.replaceChildren(...line.games.map((names, n) => html("option", {}, title(names, n))));
    games.selectedIndex = index;
    games.dataset.line = line.number;
    onRead({ ...line, isPasted: true });
    showProblem("problem", line.faults.map((fault) => `Left out: ${fault}`).join("\n"));
  }

  const formats = Object.keys(setup.formats).join(", ");
  byId("paste-formats").textContent = `A game in any of these formats: ${formats}. Or a position:`;
  byId("pasted").placeholder = setup.example;
  byId("paste").onclick = () => {
    showProblem("paste-problem", "");
    dialog.showModal();
    byId("pasted").select();
  };
  byId("open").onclick = () =>
    read(byId("pasted").value, 0).then(
      () => dialog.close(),
      (error) => showProblem("paste-problem", error.message),
    );
  games.onchange = () =>
    read(text, games.selectedIndex).catch((error) => showProblem("problem", error.message));
}

/** `current()` gives the line and the players' names. */
export function enableDownload(setup, current) {
  const dialog = byId("download-dialog");

  async function save(format) {
    const { line, names } = current();
    const plies = line.choices.map((choice, ply) => [line.turns[ply].roll, choice]);
    const text = await ask("write", { start: line.turns[0].position, plies, names, format });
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
    showProblem("download-problem", "");
    dialog.showModal();
  };
}
