// Samples by line and by instruction, and the way from samples to hooks.
import { useState } from "preact/hooks";
import type { Rows } from "../engine/protocol";
import { report } from "../model/actions";
import { savePreset, switchFunctions } from "../model/live";
import * as state from "../model/state";
import { Answered, Hint } from "../ui/Answer";
import { Table } from "../ui/Table";
import { sourceLines } from "./Details";
import { MOST_TREE_ROWS, pickFunction } from "./Profiles";
import { type PanelProps, SamplePicker, samplesOf, ScopeBar, useView } from "./scope";

const MOST_HOT_FUNCTIONS = 20;

const VIEWS = {
  lines: "Lines of your own code",
  source: "Source of the chosen function",
  disassembly: "Disassembly of the chosen function",
  hot: "Functions worth a hook",
};

/** Every such table ends with a file and a line. */
function withSourceText({ columns, rows }: Rows) {
  const files = new Map(
    [...new Set(rows.map((row) => String(row.at(-2))))].map((file) => [file, sourceLines(file)]),
  );
  if (![...files.values()].some(Boolean)) return { columns, rows };
  const textOf = (row: Rows["rows"][number]) =>
    files.get(String(row.at(-2)))?.[Number(row.at(-1)) - 1]?.trim() ?? null;
  return { columns: [...columns, "text"], rows: rows.map((row) => [...row, textOf(row)]) };
}

async function enableAndSave(rows: Rows["rows"]): Promise<void> {
  const names = rows.map((row) => String(row.at(-1)));
  await switchFunctions(true, names, []);
  await savePreset(names);
}

function Costs({ capture, view, name }: PanelProps & { view: string; name?: string }) {
  const top = view === "hot" ? MOST_HOT_FUNCTIONS : MOST_TREE_ROWS;
  // Without hooks they would be probed, at microseconds a call.
  const canEnable = view === "hot" && state.config.live && capture.facts.hasFunctions > 0;
  return (
    <Answered answer={useView(capture, view, top, name, samplesOf(capture, true))}>
      {(table) => (
        <>
          {canEnable && table.rows.length > 0 && (
            <div class="bar-of-panel">
              <button onClick={() => void enableAndSave(table.rows).catch(report)}>
                Enable these and save a preset
              </button>
            </div>
          )}
          <Table
            {...withSourceText(table)}
            barColumn="percent"
            onPick={name === undefined ? pickFunction : undefined}
          />
        </>
      )}
    </Answered>
  );
}

export function Code({ capture }: PanelProps) {
  const focus = state.focus.value;
  // Choosing another function shows its source.
  const [choice, setChoice] = useState({ view: "lines", focus: "" });
  const view = choice.focus === focus ? choice.view : "source";
  const isOfFunction = view === "source" || view === "disassembly";
  return (
    <>
      <ScopeBar capture={capture}>
        <SamplePicker capture={capture} needsSamples />
        <select
          aria-label="Show"
          value={view}
          onChange={(event) => setChoice({ view: event.currentTarget.value, focus })}
        >
          {Object.entries(VIEWS).map(([name, title]) => (
            <option value={name}>{title}</option>
          ))}
        </select>
        {isOfFunction && <span class="code">{focus}</span>}
      </ScopeBar>
      {isOfFunction && !focus ? (
        <Hint>Choose a function in a table of samples.</Hint>
      ) : (
        <Costs key={view} capture={capture} view={view} name={isOfFunction ? focus : undefined} />
      )}
    </>
  );
}
