import { useState } from "preact/hooks";
import { goTo, report } from "../model/actions";
import type { Row } from "../model/capture";
import { Answered } from "../ui/Answer";
import { Table } from "../ui/Table";
import { MOST_TREE_ROWS } from "./Profiles";
import { type PanelProps, ScopeBar, useView } from "./scope";

const showFrame = (row: Row) =>
  void goTo({ kind: "frame", id: Number(row.frame_id) }).catch(report);

export function Memory({ capture }: PanelProps) {
  const { hasHeap, hasAllocations, frames } = capture.facts;
  const views = [
    ["heap-peak", "Heap: live at the peak", hasHeap],
    ["heap-live", "Heap: live at the end", hasHeap],
    ["heap-leaks", "Heap: never freed", hasHeap],
    ["heap", "Heap: allocations", hasHeap],
    ["heap-frames", "Heap: allocations by frame", hasHeap && frames],
    ["memory", "Pools", hasAllocations],
    ["allocations", "Pools: allocations", hasAllocations],
    ["leaks", "Pools: never freed", hasAllocations],
  ] as const;
  const offered = views.filter(([, , isOffered]) => isOffered);
  const [chosen, setChosen] = useState("");
  const [wantsCallers, setWantsCallers] = useState(false);
  const [view] = offered.find(([name]) => name === chosen) ?? offered[0];
  const hasStacks = view.startsWith("heap") && view !== "heap-frames";
  const isTree = hasStacks && wantsCallers;
  const [asked, samples] = isTree ? ["bottom-up", view] : [view];
  const answer = useView(capture, asked, MOST_TREE_ROWS, undefined, samples);
  return (
    <>
      <ScopeBar capture={capture}>
        <select
          aria-label="Memory view"
          value={view}
          onChange={(event) => setChosen(event.currentTarget.value)}
        >
          {offered.map(([name, title]) => (
            <option value={name}>{title}</option>
          ))}
        </select>
        {hasStacks && (
          <label>
            <input
              type="checkbox"
              checked={wantsCallers}
              onChange={(event) => setWantsCallers(event.currentTarget.checked)}
            />{" "}
            With callers
          </label>
        )}
      </ScopeBar>
      <Answered answer={answer}>
        {(rows) => (
          <Table
            {...rows}
            barColumn={rows.columns[0]}
            openLevels={rows.columns.includes("depth") ? 2 : undefined}
            onPick={rows.columns.includes("frame_id") ? showFrame : undefined}
          />
        )}
      </Answered>
    </>
  );
}
