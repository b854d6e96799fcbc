// What the page shows. Components read these, and actions.ts changes them.
import { computed, signal } from "@preact/signals";
import type { Percentiles, Scope, Source } from "../engine/protocol";
import type { Capture, Detail, Item } from "./capture";
import { type Arrangement, groupTracks, layOut } from "./layout";
import type { TimeRange } from "./viewport";

/** What `hookline view` or `hookline export` wrote into the page. */
export interface Config {
  title?: string;
  url?: string;
  embedded?: boolean;
  /** Where to open, for a page that is given no URL. */
  address?: string;
  live?: boolean;
  other?: { title: string; url: string };
  sources?: Record<string, string>;
}

export const config = JSON.parse(
  document.getElementById("hookline-config")?.textContent ?? "{}",
) as Config;

export const DEFAULT_BUDGET_NS = 16_666_667;

export const capture = signal<Capture>();
export const otherSource = signal<Source>();
export const percentiles = signal<Percentiles | { whyNone: string }>();
export const isOpening = signal(false);
export const notice = signal("");

export const view = signal<TimeRange>({ fromNs: 0, toNs: 1 });
/** Of the frame strip, if it is zoomed in. */
export const stripView = signal<TimeRange>();
export const scrollY = signal(0);
export const timelineHeight = signal(0);
export const arrangement = signal<Arrangement>({
  collapsed: [],
  deepened: [],
  pinned: [],
  moves: [],
});
export const budgetNs = signal(DEFAULT_BUDGET_NS);

export const selection = signal<Item & { detail: Detail }>();
/** The frame that was selected last, which stays while zones in it are looked at. */
export const frame = signal<TimeRange & { id: number; threadId: number }>();
export const range = signal<TimeRange>();
export const flowSteps = signal<{ threadId: number; ts: number }[]>([]);
export const search = signal("");
export const matches = signal<Set<number>>();

export const tab = signal("why");
/** The name of the function whose histogram shows. */
export const focus = signal("");
export const threadFilter = signal("");
/** What the profiles are of: a kind of sample, or nothing for zones. */
export const samples = signal("");
/** Which time *Why slow* counts, as `--clock`. */
export const clock = signal("wall");
export const showsHelp = signal(false);
/** Live: whether the page moves on to each new version. */
export const isFollowing = signal(config.live ?? false);

const groups = computed(() => {
  const open = capture.value;
  return open ? groupTracks(open.processes, open.threads, open.tracks) : [];
});
export const layout = computed(() => layOut(groups.value, arrangement.value));

/** What the tables cover. */
export const scope = computed<Scope>(() => ({
  thread: threadFilter.value || undefined,
  ...(range.value ?? { frameId: frame.value?.id }),
}));
