// Numbers and times, as people read them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** @param {number} value */
export const count = (value) => whole.format(value);

/** @param {number} value */
export const compact = (value) => short.format(value);

/** @param {number} value */
export const rate = (value) => (value >= 10 && value < 1e4 ? count(value) : compact(value));

/** @param {number} value @param {string} noun */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @type {[string, number][]} */
const units = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
];

/** @param {number} ms @param {number} decimals */
export function duration(ms, decimals = 1) {
  const [unit, length] = units.find(([, least]) => ms >= least) ?? ["ms", 1];
  return `${Math.floor((ms * 10 ** decimals) / length) / 10 ** decimals} ${unit}`;
}

/** `backing_off` becomes "Backing off". @param {string} name */
export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replace(/[_-]/g, " ");

/** @param {number} at */
export const timeOfDay = (at) => new Date(at).toLocaleTimeString("en-GB");

/** @param {number} at */
export const exactTime = (at) => `${timeOfDay(at)}.${String(at % 1000).padStart(3, "0")}`;

/** @param {number} at */
export const dateAndTime = (at) =>
  `${new Date(at).toLocaleDateString("en-GB", { dateStyle: "medium" })}, ${exactTime(at)}`;
