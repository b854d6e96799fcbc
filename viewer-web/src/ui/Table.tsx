import { useMemo, useState } from "preact/hooks";
import type { Value } from "../engine/protocol";
import type { Row } from "../model/capture";
import { briefName, columnTitle, formatCell } from "../model/format";
import { orderRows, type Sorting } from "../model/row-order";
import { Hint } from "./Answer";
import { LongList } from "./LongList";
import { colorOfName, toCss } from "./theme";

const INDENT_PX = 14;
const MOST_INDENTS = 30;

interface Props {
  columns: string[];
  rows: Value[][];
  /** Shows names and values as they are, and gives no column a meaning. */
  isRaw?: boolean;
  /** For a tree, whose rows have a `depth`: how many levels start open. */
  openLevels?: number;
  /** A column whose cells also show their size as a bar. */
  barColumn?: string;
  onPick?: (row: Row) => void;
}

export function Table({ columns, rows, isRaw, openLevels, barColumn, onPick }: Props) {
  const [sorting, setSorting] = useState<Sorting>();
  const [toggled, setToggled] = useState<{ rows: Value[][]; set: Set<number> }>();
  const depthAt = openLevels === undefined ? -1 : columns.indexOf("depth");
  const nameAt = isRaw ? -1 : columns.indexOf("name");
  const depthOf = (row: number) => Number(rows[row]?.[depthAt] ?? 0);
  const flipped = toggled?.rows === rows ? toggled.set : new Set<number>();
  const isOpen = (row: number) => depthOf(row) < (openLevels ?? 0) !== flipped.has(row);
  const order = useMemo(
    () =>
      orderRows(
        rows,
        sorting && sorting.column < columns.length ? sorting : undefined,
        depthOf,
        isOpen,
      ),
    [rows, sorting, toggled],
  );
  const barAt = columns.indexOf(barColumn ?? "");
  const largest = useMemo(
    () => rows.reduce((most, row) => Math.max(most, Math.abs(Number(row[barAt]))), 0),
    [rows],
  );
  if (rows.length === 0) return <Hint>No rows.</Hint>;

  const shown = [...new Set([nameAt, ...columns.keys()])].filter((at) => at >= 0 && at !== depthAt);
  const isText = (at: number) => rows.slice(0, 50).some((row) => typeof row[at] === "string");
  const kinds = shown.map((at) => (isText(at) ? "text" : "number"));
  const widths = shown.map((at, i) =>
    at === nameAt
      ? "minmax(240px, 3fr)"
      : kinds[i] === "text"
        ? "minmax(160px, 2fr)"
        : isRaw
          ? "150px"
          : "112px",
  );

  function toggle(event: Event, row: number) {
    event.stopPropagation();
    if (!flipped.delete(row)) flipped.add(row);
    setToggled({ rows, set: flipped });
  }

  function cell(row: number, at: number, i: number) {
    const value = rows[row][at];
    const text = isRaw ? String(value ?? "NULL") : formatCell(columns[at], value);
    if (at !== nameAt) {
      const share = `${(100 * Math.abs(Number(value))) / largest}%`;
      const bar =
        at === barAt
          ? columns[at].endsWith("change_dur")
            ? Number(value) > 0
              ? " bar bad"
              : " bar good"
            : " bar"
          : "";
      return (
        <div
          role="cell"
          class={kinds[i] + bar}
          style={bar && { "--share": share }}
          title={String(value ?? "")}
        >
          {text}
        </div>
      );
    }
    return (
      <div
        role="cell"
        class="text code"
        title={text}
        style={{ paddingLeft: 8 + INDENT_PX * Math.min(depthOf(row), MOST_INDENTS) }}
      >
        {depthAt >= 0 && (
          <button
            class="fold"
            aria-label="Expand"
            aria-expanded={isOpen(row)}
            disabled={depthOf(row + 1) <= depthOf(row)}
            onClick={(event) => toggle(event, row)}
          />
        )}
        <i class="swatch" style={{ background: toCss(colorOfName(text)) }} />
        {briefName(text)}
      </div>
    );
  }

  const head = (
    <div role="row" class="head">
      {shown.map((column, i) => (
        <button
          role="columnheader"
          class={kinds[i]}
          aria-sort={
            sorting?.column !== column
              ? undefined
              : sorting.isDescending
                ? "descending"
                : "ascending"
          }
          onClick={() =>
            setSorting({
              column,
              isDescending:
                sorting?.column === column ? !sorting.isDescending : kinds[i] === "number",
            })
          }
        >
          {isRaw ? columns[column] : columnTitle(columns[column])}
        </button>
      ))}
    </div>
  );
  const pick = (row: number) =>
    onPick?.(Object.fromEntries(columns.map((name, at) => [name, rows[row][at]])));
  return (
    <LongList
      count={order.length}
      head={head}
      style={{ "--columns": widths.join(" ") }}
      row={(index) => (
        <div
          role="row"
          key={order[index]}
          class={onPick && "pickable"}
          onClick={() => pick(order[index])}
        >
          {shown.map((at, i) => cell(order[index], at, i))}
        </div>
      )}
    />
  );
}
