import { engines } from "../engine/engine";
import type { Explanation } from "../engine/protocol";
import { goTo, report, showHistogram } from "../model/actions";
import { briefName, formatChange, formatCount, formatDuration } from "../model/format";
import { stepSlowest } from "../model/navigation";
import * as state from "../model/state";
import { Answered, useAnswer } from "../ui/Answer";
import type { PanelProps } from "./scope";

const MOST_CAUSES = 8;

const CLOCKS = {
  wall: "All time",
  quiet: "Without waits for a core",
  cpu: "Running time only",
};

function ClockPicker() {
  return (
    <select
      aria-label="Clock"
      value={state.clock.value}
      onChange={(event) => (state.clock.value = event.currentTarget.value)}
    >
      {Object.entries(CLOCKS).map(([clock, title]) => (
        <option value={clock}>{title}</option>
      ))}
    </select>
  );
}

function goToSlowest({ slowestIds }: Explanation): void {
  // The ranking that N steps through is by the wall clock.
  if (state.clock.value === "wall") stepSlowest(1);
  else goTo({ kind: "frame", id: slowestIds[0] }).catch(report);
}

function Causes({ why, frameId }: { why: Explanation; frameId?: number }) {
  const { slow, typical, causes, foldedFunctions } = why;
  const subject = frameId
    ? `Frame ${frameId} took`
    : `The slowest ${slow.frames > 1 ? formatCount(slow.frames, "frame") : "frame"} took`;
  return (
    <div class="prose">
      <h2>
        {subject} {formatDuration(slow.meanDur)}
        {slow.frames > 1 && " on average"}
        <span class="faint">, against a typical {formatDuration(typical.meanDur)}</span>
        {!frameId && <button onClick={() => goToSlowest(why)}>Go to the slowest</button>}
      </h2>
      {slow.bound && (
        <p>
          {slow.bound}. <span class="faint">Typical: {typical.bound}.</span>
        </p>
      )}
      {slow.meanDur <= typical.meanDur ? (
        <p>That is no slower than usual.</p>
      ) : (
        <ol class="causes">
          {causes.map(({ name, path, detail, extraDur, share }) => (
            <li>
              <b>{formatChange(extraDur)}</b>
              <span class="bar bad" style={{ "--share": `${Math.min(100 * share, 100)}%` }}>
                {Math.round(100 * share)}%
              </span>
              <div>
                <span class="code faint">
                  {path.slice(0, -1).map((caller) => `${briefName(caller)} › `)}
                </span>
                <button
                  class="link code"
                  title={name}
                  disabled={path.length === 0}
                  onClick={() => showHistogram(name)}
                >
                  {briefName(name)}
                </button>
                <div>{detail}</div>
              </div>
            </li>
          ))}
        </ol>
      )}
      {foldedFunctions > 0 && (
        <p class="faint">
          Callers have the time of {formatCount(foldedFunctions, "function")} not on throughout.
        </p>
      )}
    </div>
  );
}

export function Why({ capture }: PanelProps) {
  const frameId = state.frame.value?.id;
  const clock = capture.facts.hasStates ? state.clock.value : "wall";
  const answer = useAnswer(
    async (signal) => ({
      frameId,
      why: await engines.analysis.call(
        [capture.source],
        "why",
        { frameId, clock, top: MOST_CAUSES },
        signal,
      ),
    }),
    [capture, frameId, clock],
  );
  return (
    <>
      {capture.facts.hasStates > 0 && (
        <div class="corner-of-panel">
          <ClockPicker />
        </div>
      )}
      <Answered answer={answer}>{(value) => <Causes {...value} />}</Answered>
    </>
  );
}
