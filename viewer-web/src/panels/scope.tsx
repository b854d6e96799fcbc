// What the panels share: the part of the capture that they cover.
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { engines } from "../engine/engine";
import type { Rows, Scope } from "../engine/protocol";
import { clearSelection } from "../model/actions";
import { type Capture, select } from "../model/capture";
import { formatDuration, formatTime } from "../model/format";
import * as state from "../model/state";
import { widthOf } from "../model/viewport";
import { type Answer, useAnswer } from "../ui/Answer";

export interface PanelProps {
  capture: Capture;
}

const MOST_THREAD_NAMES = 1000;

export const isWhole = (scope: Scope): boolean =>
  Object.values(scope).every((value) => value === undefined);

/** One of the views of `hookline profile`, over the selection. */
export function useView(
  capture: Capture,
  view: string,
  top: number,
  name?: string,
  samples?: string,
): Answer<Rows> {
  const scope = { ...state.scope.value, samples };
  return useAnswer(
    (signal) => engines.analysis.call([capture.source], "view", { view, scope, top, name }, signal),
    [capture, view, JSON.stringify(scope), name],
  );
}

const SAMPLE_KINDS = {
  "": "Zones",
  cpu: "Samples: running",
  wall: "Samples: running and blocked",
  blocked: "Samples: blocked",
};

/** The kind that the profiles are of; none for zones. */
export function samplesOf({ facts }: Capture, needsSamples = false): string | undefined {
  if (!facts.hasSamples) return undefined;
  return state.samples.value || (needsSamples || !facts.zones ? "cpu" : undefined);
}

export function SamplePicker({ capture, needsSamples }: PanelProps & { needsSamples?: boolean }) {
  const sql = "SELECT DISTINCT event FROM sample WHERE event NOT IN ('user', 'kernel', 'blocked')";
  const events = useAnswer(() => select<{ event: string }>(capture.source, sql), [capture]);
  if (!capture.facts.hasSamples) return null;
  const kinds = [
    ...Object.entries(SAMPLE_KINDS).slice(needsSamples || !capture.facts.zones ? 1 : 0),
    ...(events.value ?? []).map(({ event }) => [event, `Samples: ${event}`]),
  ];
  return (
    <select
      aria-label="Profile of"
      value={samplesOf(capture, needsSamples) ?? ""}
      onChange={(event) => (state.samples.value = event.currentTarget.value)}
    >
      {kinds.map(([kind, title]) => (
        <option value={kind}>{title}</option>
      ))}
    </select>
  );
}

export function ScopeBar({ capture, children }: PanelProps & { children?: ComponentChildren }) {
  const [range, frame] = [state.range.value, state.frame.value];
  const names = useMemo(() => [...new Set(capture.threads.map(({ name }) => name))], [capture]);
  const filter = state.threadFilter.value;
  const choices = [...new Set([...names.slice(0, MOST_THREAD_NAMES), filter])].filter(Boolean);
  const part = range
    ? `${formatDuration(widthOf(range))} from ${formatTime(range.fromNs, 1000)}`
    : frame && `Frame ${frame.id}`;
  return (
    <div class="bar-of-panel">
      {part ? (
        <button class="chip" title="Cover the whole capture instead" onClick={clearSelection}>
          {part} ×
        </button>
      ) : (
        <span class="faint">Whole {capture.facts.isExcerpt ? "excerpt" : "capture"}</span>
      )}
      {(names.length > 1 || filter) && (
        <select
          aria-label="Threads"
          value={filter}
          onChange={(event) => (state.threadFilter.value = event.currentTarget.value)}
        >
          <option value="">{frame && !range ? "The frame's thread" : "All threads"}</option>
          {choices.map((name) => (
            <option value={name}>{name}</option>
          ))}
        </select>
      )}
      {children}
    </div>
  );
}
