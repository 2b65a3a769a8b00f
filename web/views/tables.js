// The tables of the exports, shown as their schemas describe them.
import { card } from "web/ui/controls.js";
import { div, h, span } from "web/ui/dom.js";
import { capitalised, counted, format } from "web/ui/format.js";
import { get, link, watch } from "web/ui/state.js";
import { table } from "web/ui/table.js";

/** @typedef {import("web/ui/table.js").Column<Cell[]>} Column */

/** @param {DataTable} data @returns {Column[]} */
export function columnsOf({ columns }) {
  const isTree = columns[0].name === "level" && columns[1]?.name === "name";
  return columns.map(({ label, help, unit }, i) => ({
    label: capitalised(label.replace(/\b(cpus?|gc|mpi|jvm|pid)\b/g, (word) => word.toUpperCase())),
    help: help ?? undefined,
    unit,
    style: isTree && i === 1 ? "wide" : undefined,
    value: (row) => row[i],
    show:
      isTree && i === 1
        ? (row) => h("span", { style: `padding-left: ${Number(row[0]) * 14}px` }, `${row[1] ?? ""}`)
        : undefined,
  }));
}

/** @param {DataTable} data @param {number} limit */
export function dataTable(data, limit = 20, columns = columnsOf(data)) {
  const { name, title, rows, row_count } = data;
  return [
    table({ id: name, title: title || name, rows, limit, columns }),
    rows.length < row_count &&
      span(
        "hint",
        `This page holds the first ${format(rows.length, "count")} of ${counted(row_count, "row")}. flockprof export --format csv or sqlite gives them all.`,
      ),
  ];
}

/** Those of the tables that there are. @param {DataTable[]} tables @param {string[]} names */
export const tableCards = (tables, ...names) =>
  tables.filter(({ name }) => names.includes(name)).map((one) => card(dataTable(one, 10)));

/** @param {DataTable[]} tables */
export function tablesView(tables) {
  return watch(["table"], () => {
    const chosen = tables.find(({ name }) => name === get("table")) ?? tables[0];
    const entries = tables.map((one) => {
      const entry = link(
        { table: one.name },
        span("", one.name),
        span("muted", format(one.row_count, "count")),
      );
      entry.setAttribute("aria-current", `${one === chosen}`);
      return entry;
    });
    return div("browser", div("card list", entries), card(dataTable(chosen, 30)));
  });
}
