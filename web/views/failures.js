import { card, folded, heading } from "web/ui/controls.js";
import { div, h, span } from "web/ui/dom.js";
import { counted, format } from "web/ui/format.js";
import { link } from "web/ui/state.js";

const MAX_LINKS = 12;

/** @param {Failure} failure */
const failureItem = ({ what, cause, detail, count, lost_ms, stages }) =>
  div(
    "failure",
    div(
      "",
      h("strong", { class: "bad" }, counted(count, what)),
      h("br"),
      span("muted", !!lost_ms && `${format(lost_ms, "ms")} of task time`),
    ),
    div(
      "stack",
      h("h3", {}, cause),
      stages.length > 0 &&
        div(
          "toolbar",
          stages
            .slice(0, MAX_LINKS)
            .map((stage) => link({ view: "stages", stage }, `Stage ${stage}`)),
          stages.length > MAX_LINKS && span("muted", `and ${stages.length - MAX_LINKS} more`),
        ),
      folded("The first of them, in Spark's words", detail === cause ? null : detail),
    ),
  );

/** @param {Run} run */
export const failuresView = ({ spark }) =>
  card(heading("Failures by cause"), div("", spark?.failures.map(failureItem)));
