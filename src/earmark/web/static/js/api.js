// Calls the server. Whatever goes wrong becomes an error whose message can be shown, with the `status` of the answer.

const UNREACHABLE = "Earmark is not answering. Check that `earmark serve` is still running.";

export function url(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
  return `api/${path}${query.size ? `?${query}` : ""}`;
}

export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const message = detail ?? `The server answered ${response.status}. Its terminal may say why.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (path, parameters) => (await request(url(path, parameters))).json();

/** A `body` that is not a file goes as JSON. */
export async function send(method, path, body, parameters) {
  const content =
    body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await request(url(path, parameters), { method, ...content });
  return response.status === 204 ? null : response.json();
}

/** Wraps `ask` so that an answer is ignored once a later question has been put. */
export function latestOnly(ask, onAnswer, onError) {
  let turn = 0;
  return async (...question) => {
    const mine = ++turn;
    try {
      const answer = await ask(...question);
      if (mine === turn) onAnswer(answer, ...question);
    } catch (error) {
      if (mine === turn) onError(error);
    }
  };
}
