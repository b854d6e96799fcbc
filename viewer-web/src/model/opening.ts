// Gets a capture into the page, and keeps the URL in step with the view.
import { batch, effect } from "@preact/signals";
import { engines } from "../engine/engine";
import type { Source } from "../engine/protocol";
import { hideTooltip } from "../ui/Tooltip";
import { clearSelection, report, selectItem, setView, showAll, zoomToSelection } from "./actions";
import { decodeAddress, encodeAddress } from "./address";
import { Capture } from "./capture";
import * as state from "./state";

const URL_DELAY_MS = 200;
let filesOpened = 0;

export const fileSource = (file: File): Source => ({
  key: `file ${filesOpened++}`,
  title: file.name,
  file,
});

export function urlSource(title: string, relativeUrl: string): Source {
  const url = new URL(relativeUrl, location.href).href;
  return { key: url, title, url };
}

/** What the page was made or asked to show, if anything. */
export function givenSource(): Source | undefined {
  const { title = "capture", url, embedded } = state.config;
  if (embedded) {
    const pieces = [...document.querySelectorAll(".hookline-data")];
    const base64 = new Blob(pieces.map((piece) => new Blob([piece.textContent ?? ""])));
    for (const piece of pieces) piece.remove();
    return { key: "embedded", title, base64 };
  }
  if (url) return urlSource(title, url);
  const asked = new URLSearchParams(location.search).get("db");
  return asked ? urlSource(asked, asked) : undefined;
}

export function show(capture: Capture): void {
  batch(() => {
    clearSelection();
    state.capture.value = capture;
    state.notice.value = "";
  });
  hideTooltip();
  document.title = `${capture.source.title} – Hookline`;
  engines.analysis.call([capture.source], "percentiles", {}).then((answer) => {
    if (capture === state.capture.value) state.percentiles.value = answer;
  }, report);
}

async function applyAddress(text: string): Promise<void> {
  const address = decodeAddress(text);
  const { collapsed = [], deepened = [], pinned = [], moves = [] } = address;
  batch(() => {
    clearSelection();
    state.arrangement.value = { collapsed, deepened, pinned, moves };
    state.scrollY.value = address.scrollY ?? 0;
    state.budgetNs.value = address.budgetNs ?? state.DEFAULT_BUDGET_NS;
    state.tab.value = address.tab ?? (state.capture.value?.facts.frames ? "why" : "statistics");
    state.search.value = address.search ?? "";
    state.threadFilter.value = address.thread ?? "";
    if (address.view) setView(address.view);
    else showAll();
  });
  if (address.frameId) await selectItem({ kind: "frame", id: address.frameId });
  if (address.selection) await selectItem(address.selection);
  if (address.selection && !address.view) zoomToSelection();
  state.range.value = address.range;
  state.focus.value = address.focus ?? (address.selection ? state.focus.value : "");
}

export async function open(source: Source, address = ""): Promise<void> {
  state.isOpening.value = true;
  try {
    const capture = await Capture.open(source);
    await batch(() => {
      state.percentiles.value = undefined;
      show(capture);
      return applyAddress(address);
    });
  } catch (error) {
    report(error);
  }
  state.isOpening.value = false;
}

export function followAddress(): void {
  if (location.protocol === "about:") return; // An inline frame has no URL of its own to change.
  window.addEventListener(
    "hashchange",
    () => void applyAddress(location.hash.slice(1)).catch(report),
  );
  effect(() => {
    if (!state.capture.value || state.isOpening.value) return;
    const budgetNs = state.budgetNs.value;
    const text = encodeAddress({
      ...state.arrangement.value,
      view: state.view.value,
      range: state.range.value,
      selection: state.selection.value,
      frameId: state.selection.value?.kind === "frame" ? undefined : state.frame.value?.id,
      scrollY: state.scrollY.value,
      budgetNs: budgetNs === state.DEFAULT_BUDGET_NS ? undefined : budgetNs,
      tab: state.tab.value,
      search: state.search.value,
      focus: state.focus.value,
      thread: state.threadFilter.value,
    });
    // Browsers limit how often a page may change its URL.
    const timer = setTimeout(() => history.replaceState(null, "", `#${text}`), URL_DELAY_MS);
    return () => clearTimeout(timer);
  });
}
