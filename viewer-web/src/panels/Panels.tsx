import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import * as state from "../model/state";
import { trackDrag } from "../ui/drag";
import { Code } from "./Code";
import { Compare } from "./Compare";
import { Console } from "./Console";
import { Details } from "./Details";
import { FlameGraph } from "./FlameGraph";
import { Functions } from "./Functions";
import { Gpu } from "./Gpu";
import { Histogram } from "./Histogram";
import { Memory } from "./Memory";
import { Problems } from "./Problems";
import { Statistics, viewPanel } from "./Profiles";
import { Scheduler } from "./Scheduler";
import type { PanelProps } from "./scope";
import { Why } from "./Why";

const LEAST_HEIGHT_PX = 34;
const LEAST_ABOVE_PX = 220;

const PANELS: Record<string, [title: string, Panel: ComponentType<PanelProps>]> = {
  functions: ["Functions", Functions],
  why: ["Why slow", Why],
  problems: ["Problems", Problems],
  gpu: ["GPU", Gpu],
  statistics: ["Statistics", Statistics],
  flame: ["Flame graph", FlameGraph],
  "top-down": ["Top-down", viewPanel("top-down", "total_dur", 4)],
  "bottom-up": ["Bottom-up", viewPanel("bottom-up", "self_dur", 0)],
  code: ["Code", Code],
  scheduler: ["Scheduler", Scheduler],
  histogram: ["Histogram", Histogram],
  locks: ["Locks", viewPanel("locks", "wait_dur")],
  memory: ["Memory", Memory],
  compare: ["Compare", Compare],
  sql: ["SQL", Console],
};

const heightPx = signal(Math.round(innerHeight * 0.36));

function resize(press: PointerEvent): void {
  const startPx = heightPx.value;
  trackDrag(press, {
    onDrag: (_, dy) =>
      (heightPx.value = Math.max(
        Math.min(startPx - dy, innerHeight - LEAST_ABOVE_PX),
        LEAST_HEIGHT_PX,
      )),
  });
}

export function Panels({ capture }: PanelProps) {
  const { frames, problems, hasLocks, hasAllocations } = capture.facts;
  const hidden: Record<string, boolean> = {
    functions: !state.config.live,
    why: !frames,
    gpu: !capture.facts.hasGpu,
    code: !capture.facts.hasSamples,
    scheduler: !capture.facts.hasStates,
    locks: !hasLocks,
    memory: !hasAllocations && !capture.facts.hasHeap,
  };
  const keys = Object.keys(PANELS).filter((key) => !hidden[key]);
  const current = keys.includes(state.tab.value) ? state.tab.value : "statistics";
  const [, Panel] = PANELS[current];
  return (
    <div class="panels" style={{ height: heightPx.value }}>
      <div class="splitter" role="separator" onPointerDown={resize} />
      <section>
        <nav role="tablist">
          {keys.map((key) => (
            <button
              role="tab"
              aria-selected={key === current}
              onClick={() => (state.tab.value = key)}
            >
              {PANELS[key][0]}
              {key === "problems" && problems > 0 && <small class="chip">{problems}</small>}
            </button>
          ))}
        </nav>
        <div
          role="tabpanel"
          onPointerDown={() => current !== "functions" && (state.isFollowing.value = false)}
        >
          <Panel capture={capture} />
        </div>
      </section>
      <Details />
    </div>
  );
}
