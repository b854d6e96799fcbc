// The page's side of `hookline view --pid`.
import { batch, signal } from "@preact/signals";
import { engines } from "../engine/engine";
import { report, setView } from "./actions";
import { Capture } from "./capture";
import { show, urlSource } from "./opening";
import * as state from "./state";
import { widthOf } from "./viewport";

const POLL_MS = 100;
const FIRST_WIDTH_NS = 2e9;

interface Status {
  version: number;
  url: string | null;
  ended: boolean;
  message?: string;
}

export interface LiveFunction {
  name: string;
  file: string;
  line: number;
  groups: string[];
  state: "on" | "auto" | "muted" | "off";
}

export const hasEnded = signal(false);
export const liveMessage = signal("");

class HostGone extends Error {}

async function ask(path: string, body?: object): Promise<Response> {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    throw new HostGone("`hookline view` has ended");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const listFunctions = async (): Promise<LiveFunction[]> => (await ask("functions")).json();

export async function switchFunctions(
  enable: boolean,
  names: string[],
  groups: string[],
): Promise<void> {
  await ask("switch", { enable, names, groups });
}

/** Of these functions, or else of all that are on. */
export async function savePreset(names?: string[]): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await ask("preset", names && { names })).blob());
  link.download = "preset.toml";
  link.click();
  URL.revokeObjectURL(link.href);
}

function showLatest(capture: Capture): void {
  const shownNs = state.capture.value?.facts.dur ?? 0;
  const widthNs = widthOf(state.view.value);
  batch(() => {
    show(capture);
    const toNs = capture.facts.dur;
    // A view of everything grows with the recording, up to a point.
    setView({
      fromNs: toNs - (widthNs < shownNs ? widthNs : Math.max(shownNs, FIRST_WIDTH_NS)),
      toNs,
    });
  });
}

export async function followLive(): Promise<void> {
  let shown = 0;
  for (;;) {
    try {
      const status = (await (await ask(shown ? `live?hold=${shown}` : "live")).json()) as Status;
      hasEnded.value = status.ended;
      liveMessage.value = status.message ?? "";
      // Waiting for the tables keeps a slow one from being cancelled for ever.
      if (
        status.url &&
        status.version !== shown &&
        state.isFollowing.value &&
        engines.analysis.isIdle
      ) {
        const capture = await Capture.open(urlSource(state.config.title ?? "live", status.url));
        if (!state.isFollowing.value) continue;
        showLatest(capture);
        shown = status.version;
      }
    } catch (error) {
      report(error);
      if (error instanceof HostGone) return void (hasEnded.value = true);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
