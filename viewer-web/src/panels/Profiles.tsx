import { useMemo, useState } from "preact/hooks";
import { engines } from "../engine/engine";
import type { Rows } from "../engine/protocol";
import { showHistogram } from "../model/actions";
import type { Row } from "../model/capture";
import { formatNumber } from "../model/format";
import * as state from "../model/state";
import { Answered, useAnswer } from "../ui/Answer";
import { Table } from "../ui/Table";
import { isWhole, type PanelProps, SamplePicker, samplesOf, ScopeBar, useView } from "./scope";

const MOST_FUNCTIONS = 1 << 20;
export const MOST_TREE_ROWS = 5000;

const STORED_STATISTICS = `
  SELECT name, self_dur, total_dur, calls, p50_dur, p99_dur, max_dur, partial FROM function_stats
  ORDER BY self_dur DESC, function_id`;

/** A row of samples has a percentage. */
export function pickFunction(row: Row): void {
  if (!("percent" in row)) return showHistogram(String(row.name));
  state.focus.value = String(row.name);
  state.tab.value = "code";
}

function FunctionTable({ columns, rows, filter }: Rows & { filter: string }) {
  const table = useMemo(() => {
    const [nameAt, partialAt] = [columns.indexOf("name"), columns.indexOf("partial")];
    const wanted = filter.trim().toLowerCase();
    const shown = rows.filter((row) => String(row[nameAt]).toLowerCase().includes(wanted));
    if (partialAt < 0) return { columns, rows: shown };
    return rows.some((row) => row[partialAt])
      ? {
          columns,
          rows: shown.map((row) =>
            row.with(partialAt, row[partialAt] ? "some calls not recorded" : ""),
          ),
        }
      : {
          columns: columns.toSpliced(partialAt, 1),
          rows: shown.map((row) => row.toSpliced(partialAt, 1)),
        };
  }, [rows, filter]);
  return <Table {...table} barColumn="self_dur" onPick={pickFunction} />;
}

export function Statistics({ capture }: PanelProps) {
  const [filter, setFilter] = useState("");
  const scope = { ...state.scope.value, samples: samplesOf(capture) };
  const answer = useAnswer(
    (signal) =>
      isWhole(scope)
        ? engines.analysis.call([capture.source], "query", { sql: STORED_STATISTICS }, signal)
        : engines.analysis.call(
            [capture.source],
            "view",
            { view: "flat", scope, top: MOST_FUNCTIONS },
            signal,
          ),
    [capture, JSON.stringify(scope)],
  );
  return (
    <>
      <ScopeBar capture={capture}>
        <SamplePicker capture={capture} />
        <input
          type="search"
          placeholder="Filter functions"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      </ScopeBar>
      <Answered answer={answer}>{(rows) => <FunctionTable {...rows} filter={filter} />}</Answered>
    </>
  );
}

export function viewPanel(view: string, barColumn?: string, openLevels?: number) {
  return function ViewPanel({ capture }: PanelProps) {
    const isTree = openLevels !== undefined;
    const samples = isTree ? samplesOf(capture) : undefined;
    const answer = useView(capture, view, MOST_TREE_ROWS, undefined, samples);
    const isCut = (answer.value?.rows.length ?? 0) >= MOST_TREE_ROWS;
    return (
      <>
        <ScopeBar capture={capture}>
          {isTree && <SamplePicker capture={capture} />}
          {isCut && <span class="faint">The largest {formatNumber(MOST_TREE_ROWS)} rows</span>}
        </ScopeBar>
        <Answered answer={answer}>
          {(rows) => (
            <Table
              {...rows}
              barColumn={barColumn}
              openLevels={openLevels}
              onPick={isTree ? pickFunction : undefined}
            />
          )}
        </Answered>
      </>
    );
  };
}
