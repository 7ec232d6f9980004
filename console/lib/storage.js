/**
 * A remembered string. Where the browser forbids storage, it lasts as long as the page.
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} key
 */
export function remembered(store, key) {
  /** @type {string | null} */
  let value = null;
  /** @param {(storage: Storage) => void} use */
  const withStorage = (use) => {
    try {
      use(window[store]);
    } catch {
      // `value` stands in for it.
    }
  };
  withStorage((storage) => (value = storage.getItem(key)));
  return {
    get: () => value,
    /** @param {string | null} next */
    set(next) {
      value = next;
      withStorage((it) => (next === null ? it.removeItem(key) : it.setItem(key, next)));
    },
  };
}
