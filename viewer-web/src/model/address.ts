// The view, as the part of the URL after `#`.
import type { Item } from "./capture";
import { KINDS } from "./kinds";
import type { Arrangement } from "./layout";
import type { TimeRange } from "./viewport";

export interface Address extends Partial<Arrangement> {
  view?: TimeRange;
  range?: TimeRange;
  selection?: Item;
  /** The frame that the tables cover, if something else is selected. */
  frameId?: number;
  scrollY?: number;
  budgetNs?: number;
  tab?: string;
  search?: string;
  focus?: string;
  thread?: string;
}

export function encodeAddress(address: Address): string {
  const query = new URLSearchParams();
  const put = (key: string, value?: string | number) => value && query.append(key, String(value));
  const span = (range?: TimeRange) =>
    range && `${Math.round(range.fromNs)}-${Math.round(range.toNs)}`;
  put("view", span(address.view));
  put("range", span(address.range));
  if (address.selection) put(address.selection.kind, address.selection.id);
  put("within", address.frameId);
  put("y", Math.round(address.scrollY ?? 0));
  put("budget", address.budgetNs);
  put("tab", address.tab);
  put("search", address.search);
  put("function", address.focus);
  put("thread", address.thread);
  for (const key of address.collapsed ?? []) put("collapse", key);
  for (const key of address.deepened ?? []) put("deepen", key);
  for (const key of address.pinned ?? []) put("pin", key);
  for (const [key, onto] of address.moves ?? []) {
    put("move", key);
    put("onto", onto);
  }
  return query.toString();
}

/** Leaves out whatever makes no sense. */
export function decodeAddress(text: string): Address {
  const query = new URLSearchParams(text);
  const whole = (value?: string | null) =>
    /^\d{1,15}$/.test(value ?? "") ? Number(value) : undefined;
  const span = (key: string) => {
    const [fromNs, toNs] = (query.get(key) ?? "").split("-").map(whole);
    return fromNs !== undefined && toNs !== undefined && fromNs < toNs
      ? { fromNs, toNs }
      : undefined;
  };
  const kind = Object.keys(KINDS).find((each) => whole(query.get(each)));
  return {
    view: span("view"),
    range: span("range"),
    selection: kind ? { kind, id: Number(query.get(kind)) } : undefined,
    frameId: whole(query.get("within")),
    scrollY: whole(query.get("y")),
    budgetNs: whole(query.get("budget")),
    tab: query.get("tab") ?? undefined,
    search: query.get("search") ?? undefined,
    focus: query.get("function") ?? undefined,
    thread: query.get("thread") ?? undefined,
    collapsed: query.getAll("collapse"),
    deepened: query.getAll("deepen"),
    pinned: query.getAll("pin"),
    moves: query.getAll("move").map((key, i) => [key, query.getAll("onto")[i] ?? key]),
  };
}
