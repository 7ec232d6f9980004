// The two languages in which a filter on headers can be written.
import { select } from "../ui/controls.js";

/** @import { Props } from "../lib/dom.js" */

/** @param {Props} props */
export const syntaxSelect = (props = {}) =>
  select(
    [
      ["filter", "Expression"],
      ["selector", "SQL selector"],
    ],
    { name: "syntax", ...props },
  );

/** The API's parameter for it. @param {string | undefined} syntax @param {string | undefined} expression */
export const condition = (syntax, expression) => ({
  [syntax === "selector" ? "selector" : "filter"]: expression,
});
