/** Debian's build of Chart.js, which index.html loads as a classic script. */
declare const Chart: typeof import("chart.js").Chart;

interface JSON {
  /** Missing in older browsers. */
  rawJSON?(text: string): unknown;
}
