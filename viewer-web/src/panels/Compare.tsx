import { useState } from "preact/hooks";
import { engines } from "../engine/engine";
import type { Difference } from "../engine/protocol";
import { formatCount, formatDuration } from "../model/format";
import { fileSource } from "../model/opening";
import * as state from "../model/state";
import { Answered, Hint, useAnswer } from "../ui/Answer";
import { FilePicker } from "../ui/FilePicker";
import { Table } from "../ui/Table";
import type { PanelProps } from "./scope";

const COLUMNS = [
  "name",
  "self_change_dur",
  "self_before_dur",
  "self_after_dur",
  "total_before_dur",
  "total_after_dur",
  "calls_before",
  "calls_after",
];

function Sides({ difference, others }: { difference: Difference; others: boolean }) {
  const { frames, percentiles, foldedFunctions } = difference;
  return (
    <div class="compare">
      <div>
        <table>
          <tr>
            <td />
            <th>Before</th>
            <th>After</th>
            <td />
          </tr>
          <tr>
            <th>Frames</th>
            <td>{frames[0]}</td>
            <td>{frames[1]}</td>
            <td />
          </tr>
          {percentiles.map(([percent, before, after]) => (
            <tr>
              <th>{percent === 100 ? "Max" : `P${percent}`}</th>
              <td>{formatDuration(before)}</td>
              <td>{formatDuration(after)}</td>
              <td class={after > before ? "worse" : "better"}>
                {before > 0 &&
                  `${after < before ? "" : "+"}${((100 * (after - before)) / before).toFixed(1)}%`}
              </td>
            </tr>
          ))}
        </table>
        {difference.bounds.map(
          (bound, i) =>
            bound && (
              <p>
                {i ? "After" : "Before"}: {bound}.
              </p>
            ),
        )}
        <p class="faint">
          {frames[0] > 0 && "Functions show means for a frame. "}
          {foldedFunctions > 0 &&
            `Callers have the time of ${formatCount(foldedFunctions, "function")} not on in both.`}
        </p>
      </div>
      <Table
        columns={COLUMNS}
        rows={[
          ...(others ? difference.otherThreads : difference.functions),
          ...difference.gpuQueues,
        ]}
        barColumn="self_change_dur"
      />
    </div>
  );
}

export function Compare({ capture }: PanelProps) {
  const [isSwapped, setSwapped] = useState(false);
  const [others, setOthers] = useState(false);
  const other = state.otherSource.value;
  const sides = other && (isSwapped ? [other, capture.source] : [capture.source, other]);
  const answer = useAnswer(
    async (signal) => sides && engines.analysis.call(sides, "diff", {}, signal),
    [capture, other, isSwapped],
  );
  return (
    <>
      <div class="bar-of-panel">
        <FilePicker onPick={(file) => (state.otherSource.value = fileSource(file))}>
          Compare with…
        </FilePicker>
        {sides && (
          <>
            <b>{sides[0].title}</b> → <b>{sides[1].title}</b>
            <button onClick={() => setSwapped(!isSwapped)}>Swap</button>
            <label>
              <input type="checkbox" checked={others} onChange={() => setOthers(!others)} /> Threads
              other than the frames'
            </label>
          </>
        )}
      </div>
      {sides ? (
        <Answered answer={answer}>
          {(value) => value && <Sides difference={value} others={others} />}
        </Answered>
      ) : (
        <Hint>
          Choose the .db of another build, or run <code>hookline view before.hlt after.hlt</code>.
        </Hint>
      )}
    </>
  );
}
