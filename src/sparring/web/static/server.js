// Questions to the server. Without a body, the question is a GET.

const RESTARTED = 409;
/** The server whose list of players this page has. */
let server = null;

export async function ask(question, body, signal) {
  const headers = { "Content-Type": "application/json", ...(server && { "Sparring-Server": server }) };
  const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
  let response;
  try {
    response = await fetch(`api/${question}`, { ...request, headers, signal });
  } catch {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Is `sparring play` still running?");
  }
  // The games are stored, and the page that is loaded next finds their players by name.
  if (response.status === RESTARTED) return new Promise(() => location.reload());
  const answer = await response.json().catch(() => undefined);
  signal?.throwIfAborted();
  if (!response.ok) throw new Error(answer?.error ?? "The server failed: see its terminal.");
  if (question === "setup") server = answer.server;
  return answer;
}
