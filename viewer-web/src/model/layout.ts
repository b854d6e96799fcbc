// Which track goes where, from the top of the timeline down.
import { KINDS } from "./kinds";
import type { TimeRange } from "./viewport";

export interface Process {
  id: number;
  pid: number | null;
  name: string;
}

export interface Thread {
  id: number;
  processId: number;
  tid: number | null;
  name: string;
}

export interface Track extends TimeRange {
  id: number;
  kind: string;
  processId: number | null;
  threadId: number | null;
  name: string | null;
  lanes: number;
}

/** What is collapsed, pinned or moved as one: a thread, another track, or a process's heading. */
export interface Group {
  key: string;
  title: string;
  subtitle: string;
  tracks: Track[];
  children?: Group[];
}

/** The user's changes, by the groups' keys. */
export interface Arrangement {
  collapsed: string[];
  /** These show all their lanes. */
  deepened: string[];
  pinned: string[];
  moves: [key: string, onto: string][];
}

export interface TrackRow {
  track: Track;
  y: number;
  lanes: number;
  lanePx: number;
}

export interface GroupRow {
  group: Group;
  y: number;
  height: number;
  isCollapsed: boolean;
  tracks: TrackRow[];
}

export interface Section {
  rows: GroupRow[];
  height: number;
}

/** One deep recursion should not push every other thread out of sight. */
export const USUAL_LANES = 24;
const PADDING_PX = 3;
const LEAST_GROUP_PX = 26;
const KIND_ORDER = Object.keys(KINDS);

export function groupTracks(processes: Process[], threads: Thread[], tracks: Track[]): Group[] {
  const heading = (key: string, title: string, id: number | null): Group => ({
    key,
    title,
    subtitle: id === null ? "" : String(id),
    tracks: [],
  });
  const byProcess = new Map(
    processes.map(({ id, name, pid }) => [
      id,
      { ...heading(`p${id}`, name, pid), children: [] as Group[] },
    ]),
  );
  const byThread = new Map(threads.map(({ id, name, tid }) => [id, heading(`t${id}`, name, tid)]));
  const top: Group[] = [];
  const cores = { ...heading("cores", "Cores", null), children: [] as Group[] };
  const rank = (track: Track) => KIND_ORDER.indexOf(track.kind);
  for (const track of [...tracks].sort((a, b) => rank(a) - rank(b))) {
    const thread = byThread.get(track.threadId ?? -1);
    if (thread) {
      thread.tracks.push(track);
      continue;
    }
    const key = [track.kind, track.processId, track.name].filter((part) => part !== null).join(":");
    const group = { ...heading(key, track.name ?? KINDS[track.kind].title, null), tracks: [track] };
    const parent = track.kind === "core" ? cores : byProcess.get(track.processId ?? -1);
    (parent?.children ?? top).push(group);
  }
  for (const { id, processId } of threads) {
    const thread = byThread.get(id);
    if (thread?.tracks.length) (byProcess.get(processId)?.children ?? top).push(thread);
  }
  return [...top, ...[...byProcess.values(), cores].filter(({ children }) => children.length > 0)];
}

function reorder(groups: Group[], moves: Arrangement["moves"]): Group[] {
  const order = [...groups];
  for (const move of moves) {
    const [from, to] = move.map((key) => order.findIndex((group) => group.key === key));
    if (from >= 0 && to >= 0) order.splice(to, 0, ...order.splice(from, 1));
  }
  return order;
}

function append(section: Section, group: Group, isCollapsed: boolean, mostLanes: number): void {
  let y = section.height + PADDING_PX;
  const tracks = (isCollapsed ? group.tracks.slice(-1) : group.tracks).map((track) => {
    const lanes = isCollapsed ? 1 : Math.min(track.lanes, mostLanes);
    const lanePx = Math.min(KINDS[track.kind].lanePx, isCollapsed ? 20 : Infinity);
    y += lanes * lanePx;
    return { track, y: y - lanes * lanePx, lanes, lanePx };
  });
  const height = Math.max(y + PADDING_PX - section.height, LEAST_GROUP_PX);
  section.rows.push({ group, y: section.height, height, isCollapsed, tracks });
  section.height += height;
}

export function layOut(
  groups: Group[],
  arrangement: Arrangement,
): { pinned: Section; rest: Section } {
  const collapsed = new Set(arrangement.collapsed);
  const isPinned = new Set(arrangement.pinned);
  const pinned: Section = { rows: [], height: 0 };
  const rest: Section = { rows: [], height: 0 };
  const visit = (siblings: Group[], isHidden: boolean) => {
    for (const group of reorder(siblings, arrangement.moves)) {
      const isCollapsed = collapsed.has(group.key);
      const mostLanes = arrangement.deepened.includes(group.key) ? Infinity : USUAL_LANES;
      if (isPinned.has(group.key)) append(pinned, group, isCollapsed, mostLanes);
      else if (!isHidden) append(rest, group, isCollapsed, mostLanes);
      if (group.children) visit(group.children, isCollapsed);
    }
  };
  visit(groups, false);
  return { pinned, rest };
}

/** The rows that reach between two heights. */
export function rowsBetween({ rows }: Section, fromY: number, toY: number): GroupRow[] {
  let [first, end] = [0, rows.length];
  while (first < end) {
    const middle = (first + end) >> 1;
    if (rows[middle].y + rows[middle].height <= fromY) first = middle + 1;
    else end = middle;
  }
  while (end < rows.length && rows[end].y < toY) end++;
  return rows.slice(first, end);
}
