// Requests, and the edits that the server has yet to confirm. Those are kept in the browser's storage,
// so that they outlast a reload, a closed tab and a stopped server.

const prefix = `${location.pathname}edit/`;

export class Refused extends Error {}

export async function ask(path, method = "GET", body = undefined) {
  const response = await fetch(path, { method, body });
  if (response.ok) return response.json();
  const { error = response.statusText } = await response.json().catch(() => ({}));
  throw response.status === 400 ? new Refused(error) : new Error(error);
}

const keys = () => Object.keys(localStorage).filter(key => key.startsWith(prefix)).sort();

export const unsent = () => keys().map(key => JSON.parse(localStorage[key] ?? "null")).filter(Boolean);

let last = 0;

export function post(edit) {
  last = Math.max(Date.now(), last + 1);
  localStorage[`${prefix}${last}/${crypto.randomUUID()}`] = JSON.stringify(edit);
}

// Tabs share the storage, so they take turns. An edit that the server refuses is dropped; any other failure keeps it.
export function send() {
  return navigator.locks.request(prefix, async () => {
    for (let key; (key = keys()[0]); ) {
      try {
        await ask("edits", "POST", `[${localStorage[key]}]`);
        localStorage.removeItem(key);
      } catch (error) {
        if (error instanceof Refused) localStorage.removeItem(key);
        throw error;
      }
    }
  });
}
