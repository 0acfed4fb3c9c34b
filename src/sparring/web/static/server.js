// Questions to the server. Without a body, the question is a GET.

export async function ask(question, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  let response;
  try {
    response = await fetch(`api/${question}`, { ...request, signal });
  } catch {
    signal?.throwIfAborted();
    throw new Error("The server does not answer. Is `sparring play` still running?");
  }
  const answer = await response.json().catch(() => undefined);
  signal?.throwIfAborted();
  if (!response.ok) throw new Error(answer?.error ?? "The server failed: see its terminal.");
  return answer;
}
