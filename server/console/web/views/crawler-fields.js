// The fields of the crawler form. Each edits one member of a crawler, and gives null to leave it to its default.
import { h } from "../lib/dom.js";
import { check, field, select } from "../lib/parts.js";

/** @typedef {{element: HTMLElement, control: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement, read: () => unknown}} Editor */

/** @param {string} label @param {string | undefined} value @param {string} [hint] @returns {Editor} */
function text(label, value, hint) {
  const control = h("input", { value, spellcheck: "false", autocomplete: "off" });
  return { element: field(label, control, hint), control, read: () => control.value.trim() || null };
}

/** @param {string} label @param {string[] | undefined} values @param {string} hint @returns {Editor} */
function lines(label, values, hint) {
  const control = h("textarea", { rows: 2, class: "mono", spellcheck: "false" }, values?.join("\n"));
  return {
    element: field(label, control, hint),
    control,
    read: () =>
      control.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
  };
}

/** @param {string} label @param {number | undefined} value @param {string} hint @returns {Editor} */
function whole(label, value, hint) {
  const control = h("input", { type: "number", min: 0, value: value !== undefined && value >= 0 && value });
  return { element: field(label, control, hint), control, read: () => (control.value ? control.valueAsNumber : null) };
}

/** @param {string} label @param {string | undefined} value @param {Record<string, string>} titles @returns {Editor} */
function choice(label, value, titles) {
  const control = select(Object.entries(titles), value);
  return { element: field(label, control), control, read: () => control.value };
}

/** @param {string} label @param {boolean | undefined} checked @returns {Editor} */
function flag(label, checked) {
  const control = h("input", { type: "checkbox", checked });
  return { element: check(label, control), control, read: () => control.checked };
}

/** @param {Api["Crawler"]} crawler @param {string[]} roots the local folders that may be crawled */
export function crawlerFields(crawler, roots) {
  const local = roots.length
    ? `a folder below ${roots.join(" or ")}`
    : "a local folder once the server is started with --crawl-root";
  const watch = flag("Also run when files change", crawler.events?.watch);
  const classifiers = crawler.classifiers ?? [];
  const onlyNames = classifiers.every((classifier) => typeof classifier === "string");
  return {
    source: {
      targets: lines("Path", crawler.targets, `s3://bucket/prefix, or ${local}. One a line.`),
      database: text("Database", crawler.database, "It is made if it is missing."),
    },
    adjustments: {
      exclude: lines("Leave out", crawler.exclude, "Globs, one a line, such as *.tmp or archive/**"),
      include: lines("Include only", crawler.include, "Globs, one a line. Empty for all files."),
      table_prefix: text("Table prefix", crawler.table_prefix),
      table_depth: whole(
        "Table depth",
        crawler.table_depth,
        "Each folder this far below the path is a table. Empty to decide from the files.",
      ),
      partition_names: lines(
        "Partition names",
        crawler.partition_names,
        "For folder levels that have none, from the top down, one a line.",
      ),
      ...(onlyNames && { classifiers: lines("Classifiers", classifiers, "Names of saved classifiers, one a line.") }),
      on_change: choice("On change: when files stop matching a table", crawler.on_change, {
        safe: "Make only safe changes",
        apply: "Follow the files",
        log: "Only report it",
      }),
      on_delete: choice("On delete: when files are gone", crawler.on_delete, {
        log: "Only report it",
        deprecate: "Mark the entry deprecated",
        delete: "Drop the entry from the catalog",
      }),
      combine: flag("Combine: take sibling folders for partitions of one table", crawler.combine),
      allow_misreads: flag("Allow misreads: register tables that would be held back", crawler.allow_misreads),
      read_all: flag("Read all: read every text file to its end", crawler.read_all),
    },
    saving: {
      name: text("Name", crawler.name),
      schedule: text(
        "Schedule",
        crawler.schedule,
        "In UTC, such as every 15m, @daily or 0 6 * * MON. Empty to run on demand.",
      ),
      events: { ...watch, read: () => ({ watch: watch.read() }) },
    },
  };
}
