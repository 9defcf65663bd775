// The columns as a tree. Only the rows that are open are drawn.
import { comment } from "../lib/dialogs.js";
import { div, fill, h, icon, span } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { parseType } from "../lib/hive-type.js";
import { badge, button, card, code, empty, grid, muted } from "../lib/parts.js";
import { remember } from "../lib/paths.js";

/** @import {Field} from "../lib/hive-type.js" */
/** @typedef {Field & {list?: "columns" | "partition_keys"}} Branch `list` holds it, if it is a column */
/** @typedef {{field: Branch, depth: number, open: boolean}} Row */

const ROWS_AT_FIRST = 200;
/** A schema with no more fields than this starts open. */
const SMALL_SCHEMA = 40;

/** @param {Field[]} fields @returns {Field[]} */
const everyField = (fields) => fields.flatMap((field) => [field, ...everyField(field.children)]);

/**
 * With a filter: the fields that match, and the way to them.
 * @param {Branch[]} fields @param {Set<Field>} opened @param {string} filter in lower case @returns {Row[]}
 */
function visibleRows(fields, opened, filter, depth = 0) {
  return fields.flatMap((field) => {
    const matches = `${field.name}\n${field.comment ?? ""}`.toLowerCase().includes(filter);
    const open = opened.has(field);
    const below = matches && !open ? [] : visibleRows(field.children, opened, matches ? "" : filter, depth + 1);
    return matches || below.length ? [{ field, depth, open: below.length > 0 }, ...below] : [];
  });
}

/** @param {OpenTable} opened @param {Branch} field @param {boolean} admin */
function commentCell({ table, patch }, { name, list, comment: text }, admin) {
  if (!list) return text;
  const save = (/** @type {string | null} */ wanted) =>
    patch({
      [list]: table[list]?.map((column) =>
        column.name === name ? { ...column, comment: wanted ?? undefined } : column,
      ),
    });
  const hint = ["iceberg", "delta", "hudi"].includes(table.format?.toLowerCase() ?? "")
    ? "This format keeps its schema in its files, so engines will not show this comment."
    : undefined;
  return comment(name, text, admin && save, { hint });
}

/** @type {TableTab} */
export async function schemaTab({ query, admin }, openTable) {
  /** @type {Branch[]} */
  const columns = /** @type {const} */ (["columns", "partition_keys"]).flatMap((list) =>
    (openTable.table[list] ?? []).map(({ name, type = "", comment }) => ({ ...parseType(type), name, comment, list })),
  );
  if (!columns.length)
    return card("Schema", empty("The catalog has no columns for this table", "Its format keeps them in the files."));

  const all = everyField(columns);
  const sought = columns.find(({ name }) => name === query.get("column"));
  const opened = new Set(all.length <= SMALL_SCHEMA ? all : sought && [sought]);
  const filter = h("input", {
    type: "search",
    "aria-label": "Filter fields",
    placeholder: "Filter fields",
    value: query.get("field") ?? "",
  });
  const content = div("schema");
  let limit = ROWS_AT_FIRST + (sought ? columns.indexOf(sought) : 0);

  /** @param {Row} row */
  function nameCell({ field, depth, open }) {
    const id = `branch-${places.get(field)}`;
    const onclick = () => {
      if (!opened.delete(field)) opened.add(field);
      draw();
      document.getElementById(id)?.focus();
    };
    const toggle = field.children.length
      ? h(
          "button",
          { id, class: "icon-button", "aria-expanded": String(open), "aria-label": `Fields of ${field.name}`, onclick },
          icon("chevron"),
        )
      : span("leaf");
    const cell = div(
      "branch",
      toggle,
      code(field === sought ? h("mark", {}, field.name) : field.name),
      field.list === "partition_keys" && badge("partition key", "accent"),
    );
    cell.style.setProperty("--depth", String(depth));
    return cell;
  }

  function draw() {
    const rows = visibleRows(columns, opened, filter.value.trim().toLowerCase());
    if (!rows.length) return fill(content, empty("No field matches"));
    const showAll = () => {
      limit = Infinity;
      draw();
    };
    fill(
      content,
      grid("Schema", rows.slice(0, limit), [
        ["Name", nameCell],
        [
          "Type",
          ({ field }) => [
            h("code", { class: "type" }, field.type),
            field.children.length > 0 && muted(` ${plural(field.children.length, "field")}`),
          ],
        ],
        ["Comment", ({ field }) => commentCell(openTable, field, admin)],
      ]),
      rows.length > limit && div("pager row", button(`Show all ${plural(rows.length, "row")}`, showAll, "small")),
    );
  }

  /** @param {Field[]} fields */
  function openOnly(fields) {
    opened.clear();
    for (const field of fields) opened.add(field);
    draw();
  }

  const places = new Map(all.map((field, i) => [field, i]));
  filter.addEventListener("input", () => {
    remember({ field: filter.value });
    draw();
  });
  draw();
  if (sought) requestAnimationFrame(() => content.querySelector("mark")?.scrollIntoView({ block: "center" }));
  const nested = all.length - columns.length;
  return card(plural(columns.length, "column") + (nested ? `, ${plural(nested, "nested field")}` : ""), content, [
    nested > 0 && [
      button("Expand all", () => openOnly(all), "small"),
      button("Collapse all", () => openOnly([]), "small"),
    ],
    filter,
  ]);
}
