import { useState } from "preact/hooks";
import { goTo, report } from "../model/actions";
import type { Row } from "../model/capture";
import { Answered } from "../ui/Answer";
import { Table } from "../ui/Table";
import { MOST_TREE_ROWS } from "./Profiles";
import { type PanelProps, ScopeBar, useView } from "./scope";

const VIEWS = {
  threads: "By thread",
  waits: "By what was waited for",
  states: "By function",
  "frame-states": "By frame",
};

const showFrame = (row: Row) =>
  void goTo({ kind: "frame", id: Number(row.frame_id) }).catch(report);

export function Scheduler({ capture }: PanelProps) {
  const [view, setView] = useState("threads");
  return (
    <>
      <ScopeBar capture={capture}>
        <select aria-label="Split" onChange={(event) => setView(event.currentTarget.value)}>
          {Object.entries(VIEWS).map(([name, title]) => (
            <option value={name}>{title}</option>
          ))}
        </select>
      </ScopeBar>
      <Answered answer={useView(capture, view, MOST_TREE_ROWS)}>
        {(rows) => (
          <Table
            {...rows}
            barColumn={rows.columns[0]}
            onPick={view === "frame-states" ? showFrame : undefined}
          />
        )}
      </Answered>
    </>
  );
}
