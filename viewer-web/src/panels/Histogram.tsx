import { useState } from "preact/hooks";
import { engines } from "../engine/engine";
import { goTo, report } from "../model/actions";
import { formatCount, formatDuration } from "../model/format";
import { SINCE_START, threadName } from "../model/kinds";
import * as state from "../model/state";
import { Answered, Hint, useAnswer } from "../ui/Answer";
import { Table } from "../ui/Table";
import { type PanelProps, ScopeBar, useView } from "./scope";

const BINS = 40;
const MOST_CALLS = 500;

type Bin = [fromDur: number, toDur: number, calls: number];

function Calls({ capture, name, bin }: PanelProps & { name: string; bin: Bin }) {
  const [range, frame, thread] = [state.range.value, state.frame.value, state.threadFilter.value];
  const answer = useAnswer(
    (signal) => {
      const conditions = ["name = ?", "dur >= ?", "dur < ?", "NOT unfinished"];
      const parameters = [name, bin[0], bin[1]];
      const add = (condition: string, ...values: (string | number)[]) => {
        conditions.push(condition);
        parameters.push(...values);
      };
      const time = range ?? frame;
      const start = "(SELECT ts FROM capture)";
      if (time) add(`ts >= ? + ${start} AND ts < ? + ${start}`, time.fromNs, time.toNs);
      if (thread) add("+thread_id IN (SELECT id FROM thread WHERE name = ?)", thread);
      else if (frame && !range) add("thread_id = ?", frame.threadId);
      const sql = `SELECT ts ${SINCE_START} AS ts, dur, self_dur, ${threadName("thread_id")} AS thread, id
                   FROM zone WHERE ${conditions.join(" AND ")}`;
      return engines.analysis.call(
        [capture.source],
        "query",
        { sql, parameters, mostRows: MOST_CALLS },
        signal,
      );
    },
    [capture, bin],
  );
  return (
    <Answered answer={answer}>
      {(rows) => (
        <>
          <Table
            {...rows}
            onPick={({ id }) => void goTo({ kind: "zone", id: Number(id) }).catch(report)}
          />
          {rows.hasMore && (
            <small class="faint">
              The first {MOST_CALLS} of {formatCount(bin[2], "call")}
            </small>
          )}
        </>
      )}
    </Answered>
  );
}

function Bins({ capture, name, bins }: PanelProps & { name: string; bins: Bin[] }) {
  const [picked, setPicked] = useState<Bin>();
  if (bins.length === 0) return <Hint>No finished call begins here.</Hint>;
  const bin = picked && bins.includes(picked) ? picked : bins[bins.length - 1];
  const most = Math.max(...bins.map(([, , calls]) => calls));
  return (
    <div class="histogram">
      <figure>
        <div class="bins">
          {bins.map((each) => {
            const label = `${formatDuration(each[0])} to ${formatDuration(each[1])}: ${formatCount(each[2], "call")}`;
            return (
              <button
                title={label}
                aria-label={label}
                aria-pressed={each === bin}
                disabled={each[2] === 0}
                onClick={() => setPicked(each)}
              >
                <i style={{ height: `${(100 * Math.log1p(each[2])) / Math.log1p(most)}%` }} />
              </button>
            );
          })}
        </div>
        <figcaption>
          <span>{formatDuration(bins[0][0])}</span>
          <span>
            {formatCount(
              bins.reduce((sum, [, , calls]) => sum + calls, 0),
              "call",
            )}
            ; both scales are logarithmic
          </span>
          <span>{formatDuration(bins[bins.length - 1][1])}</span>
        </figcaption>
      </figure>
      <Calls capture={capture} name={name} bin={bin} />
    </div>
  );
}

function HistogramOf({ capture, name }: PanelProps & { name: string }) {
  return (
    <>
      <ScopeBar capture={capture}>
        <b class="code">{name}</b>
      </ScopeBar>
      <Answered answer={useView(capture, "histogram", BINS, name)}>
        {({ rows }) => <Bins capture={capture} name={name} bins={rows as Bin[]} />}
      </Answered>
    </>
  );
}

export function Histogram({ capture }: PanelProps) {
  const name = state.focus.value;
  if (!name)
    return <Hint>Click a zone, or a function in a table, to see how long its calls take.</Hint>;
  return <HistogramOf key={name} capture={capture} name={name} />;
}
