// Requests to the server.

const token = new URLSearchParams(location.search).get("token");

const [NO_ANSWER, GONE, NOT_READY] = [0, 404, 503];

/** An error with the server's status, and the name of the form's field that is to blame. */
class Refusal extends Error {
  constructor(message, {status, field}) {
    super(message);
    Object.assign(this, {status, field});
  }

  /** Whether opening the same game again may mend it. */
  get temporary() {
    return [NO_ANSWER, GONE, NOT_READY].includes(this.status);
  }
}

/** Sends a request, and returns what read makes of the response. */
async function send(method, path, body, read) {
  // A plus typed in the link is read as a space, which a header would lose at its ends.
  const headers = token ? {Authorization: `Bearer ${token.replaceAll(" ", "+")}`} : {};
  const unanswered = () => {
    throw new Refusal("The server does not answer.", {status: NO_ANSWER});
  };
  const response = await fetch(`api/${path}`, {method, headers, body: JSON.stringify(body), keepalive: method === "DELETE"}).catch(unanswered);
  if (response.ok) return read(response).catch(unanswered);
  const text = await response.text().catch(unanswered);
  throw new Refusal(text.trim(), {status: response.status, field: response.headers.get("Hamelin-Field")});
}

const ask = (method, path, body) => send(method, path, body, response => response.json());
const download = path => send("GET", path, undefined, response => response.blob());

/** The server drops old sessions by itself, so a failure here does no harm. */
const closeSession = id => send("DELETE", `sessions/${id}`, undefined, response => response.text()).catch(() => {});
