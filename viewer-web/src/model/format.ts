import type { Value } from "../engine/protocol";

const UNITS: [name: string, ns: number][] = [
  ["ns", 1],
  ["µs", 1e3],
  ["ms", 1e6],
  ["s", 1e9],
];

/** As the command line prints it. */
export function formatDuration(ns: number): string {
  if (Math.round(ns) < 1000) return `${Math.round(ns)} ns`;
  const [name, unitNs] = UNITS.find(([, each]) => ns / each < 999.95) ?? UNITS[3];
  const count = Math.round(ns) / unitNs;
  return `${count.toFixed(count < 99.995 ? 2 : 1)} ${name}`;
}

export function formatChange(ns: number): string {
  return (ns < 0 ? "-" : "+") + formatDuration(Math.abs(ns));
}

const numbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

export function formatNumber(value: number): string {
  return value !== 0 && Math.abs(value) < 1 ? String(+value.toPrecision(3)) : numbers.format(value);
}

const values = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 7 });

/** A counter's value, whose small changes may matter. */
export function formatValue(value: number): string {
  return (Math.abs(value) < 1e7 ? values : numbers).format(value);
}

/** With no more decimals than it takes to tell the two apart well. */
export function formatValueRange(low: number, high: number): string {
  const scale = high - low || Math.abs(low) || 1;
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(scale)), 0), 20);
  const [from, to] = [low, high].map((value) => formatValue(+value.toFixed(decimals)));
  return high > low ? `${from} to ${to}` : from;
}

export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A moment, with the digits that tell it from one `stepNs` later. */
export function formatTime(ns: number, stepNs: number): string {
  const [name, unitNs] =
    UNITS.findLast(([, each]) => Math.max(Math.abs(ns), stepNs) >= each) ?? UNITS[0];
  const digits = Math.max(0, Math.ceil(Math.log10(unitNs / stepNs) - 1e-9));
  return `${(ns / unitNs).toFixed(digits)} ${name}`;
}

/** By the convention of Hookline's column names. */
export function formatCell(column: string, value: Value): string {
  if (typeof value !== "number") return value ?? "";
  if (column === "value") return formatValue(value);
  if (column === "percent") return `${value.toFixed(1)}%`;
  if (column.endsWith("change_dur")) return formatChange(value);
  if (/(^|_)dur$/.test(column)) return formatDuration(value);
  if (/(^|_)ts$/.test(column)) return formatTime(value, 1000);
  return /(^|_)(id|key|line)$/.test(column) ? String(value) : formatNumber(value);
}

export function columnTitle(column: string): string {
  const words = column.replace(/^dur$/, "duration").replace(/^ts$/, "start").replace(/_dur$/, "");
  const title = words[0].toUpperCase() + words.slice(1).replaceAll("_", " ");
  return title.replace(/\b[cg]pu\b/i, (initials) => initials.toUpperCase());
}

function replaceTemplateArguments(name: string, replacement: string): string | undefined {
  let [depth, bare] = [0, ""];
  for (const letter of name) {
    if (letter === "<" && bare !== "" && !/operator<?$/.test(bare)) depth++;
    if (depth === 0) bare += letter;
    else if (letter === ">" && --depth === 0) bare += replacement;
  }
  return depth === 0 ? bare : undefined;
}

/** Without its scopes and template arguments. */
export function shortName(name: string): string {
  return replaceTemplateArguments(name, "")?.split("::").at(-1) || name;
}

/** If it is too long, without its template arguments: cutting its end would lose what matters. */
export function briefName(name: string, room = 60): string {
  return name.length <= room ? name : (replaceTemplateArguments(name, "<*>") ?? name);
}

/** Such as `16.6ms` or `16,6 MS`. Without a unit it is milliseconds. */
export function parseDuration(text: string): number | undefined {
  const [, count, unit] =
    /^(\d*[.,]?\d+)\s*(ns|[uµμ]s|ms|s)?$/.exec(text.trim().toLowerCase()) ?? [];
  const [, unitNs] = UNITS.find(([name]) => name === (unit ?? "ms")) ?? UNITS[1];
  // `1,000` may be one or a thousand.
  if (!count || /^[1-9]\d{0,2},\d{3}$/.test(count)) return undefined;
  return Math.round(Number(count.replace(",", ".")) * unitNs) || undefined;
}
