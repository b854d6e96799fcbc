// The order in which a table shows its rows.
import type { Value } from "../engine/protocol";

export interface Sorting {
  column: number;
  isDescending: boolean;
}

function compare(a: Value, b: Value): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "string" && typeof b === "string") return a < b ? -1 : Number(a > b);
  const rank = (value: Value) => (value === null ? 0 : typeof value === "number" ? 1 : 2);
  return rank(a) - rank(b);
}

/**
 * The indexes of the rows to show. With depths, the rows are a tree in which each follows its
 * parent: it is sorted among siblings, and what is below a closed row is left out.
 */
export function orderRows(
  rows: Value[][],
  sorting: Sorting | undefined,
  depthOf: (row: number) => number,
  isOpen: (row: number) => boolean,
): number[] {
  const roots: number[] = [];
  const children = new Map<number, number[]>();
  const path: number[] = [];
  rows.forEach((_, row) => {
    path.length = Math.min(depthOf(row), path.length);
    const parent = path.at(-1);
    if (parent !== undefined && !children.has(parent)) children.set(parent, []);
    (children.get(parent ?? -1) ?? roots).push(row);
    path.push(row);
  });
  const lastFirst = (siblings: number[]) => {
    if (sorting) {
      const { column, isDescending } = sorting;
      siblings.sort((a, b) => (isDescending ? -1 : 1) * compare(rows[a][column], rows[b][column]));
    }
    return siblings.reverse();
  };
  const order: number[] = [];
  const stack = lastFirst(roots);
  for (let row = stack.pop(); row !== undefined; row = stack.pop()) {
    order.push(row);
    if (isOpen(row)) for (const child of lastFirst(children.get(row) ?? [])) stack.push(child);
  }
  return order;
}
