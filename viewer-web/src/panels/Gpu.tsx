// The views of `hookline profile` that begin with gpu-.
import { useState } from "preact/hooks";
import { engines } from "../engine/engine";
import type { Rows, Value } from "../engine/protocol";
import { goTo, report } from "../model/actions";
import { type Capture, type Row, select } from "../model/capture";
import { formatNumber } from "../model/format";
import { Answered, useAnswer } from "../ui/Answer";
import { Table } from "../ui/Table";
import type { PanelProps } from "./scope";

const MOST_ROWS = 100_000;
const ALL_LEVELS = 1000;

const VIEWS: Record<string, { title: string; barColumn?: string; isTree?: boolean }> = {
  "gpu-frames": { title: "Frames", barColumn: "frame_dur" },
  "gpu-draws": { title: "Draws", barColumn: "gpu_dur" },
  "gpu-commands": { title: "Commands", barColumn: "gpu_dur", isTree: true },
  "gpu-calls": { title: "Calls", barColumn: "cpu_dur", isTree: true },
  "gpu-hang": { title: "Hangs", isTree: true },
};

interface Report {
  kind: string;
  frameId: number | null;
}

const ask = (capture: Capture, request: object, signal: AbortSignal): Promise<Rows> =>
  engines.analysis.call(
    [capture.source],
    "view",
    { view: "gpu-state", scope: {}, top: MOST_ROWS, mostRows: MOST_ROWS, ...request },
    signal,
  );

/** Indents JSON as text, since parsing it would round 64-bit numbers. */
function indent(json: Value): string {
  let depth = 0;
  return String(json).replace(/"(?:\\.|[^"\\])*"|\[[-\d.,e]*\]|[{}[\],:]/g, (token) => {
    if (token.length > 1) return token;
    if (token === ":") return ": ";
    depth += "{[".includes(token) ? 1 : token === "," ? 0 : -1;
    const line = `\n${"  ".repeat(Math.max(depth, 0))}`;
    return "}]".includes(token) ? line + token : token + line;
  });
}

const STATE_OF_SQL = "SELECT parameters, kind FROM gpu_command WHERE id = ?";

function Picked({ capture, row }: PanelProps & { row: Row }) {
  const answer = useAnswer(
    async (signal) => {
      if (!row.command_id) return { parameters: row.parameters, bound: [] };
      const commandId = Number(row.command_id);
      const [{ parameters, kind }] = await select(capture.source, STATE_OF_SQL, [commandId]);
      const hasState = kind === "draw" || kind === "dispatch";
      return {
        parameters,
        bound: hasState ? (await ask(capture, { commandId }, signal)).rows : [],
      };
    },
    [capture, row],
  );
  return (
    <aside aria-label="Parameters">
      <h2 class="code">{row.name}</h2>
      <Answered answer={answer}>
        {({ parameters, bound }) => (
          <div>
            {parameters && <pre>{indent(parameters)}</pre>}
            {bound.map(([slot, , name, call, shaders, description]) => (
              <details>
                <summary>
                  <b>{slot}</b> <span class="faint">{shaders ?? name}</span>
                </summary>
                <pre>{[call, description].filter(Boolean).map(indent).join("\n")}</pre>
              </details>
            ))}
          </div>
        )}
      </Answered>
    </aside>
  );
}

function Views({ capture, reports }: PanelProps & { reports: Report[] }) {
  const hasHang = reports.some(({ kind }) => kind !== "frame");
  const captured = reports.filter(({ kind }) => kind === "frame");
  const [view, setView] = useState(
    hasHang ? "gpu-hang" : captured.length > 0 ? "gpu-draws" : "gpu-frames",
  );
  const [chosenFrame, setFrame] = useState(0);
  const [text, setText] = useState("");
  const [picked, setPicked] = useState<Row>();
  const isOfFrames = view === "gpu-frames";
  const isInDepth = !isOfFrames && view !== "gpu-hang";
  const frameId = (isInDepth && chosenFrame) || undefined;
  const name = isOfFrames ? "" : text.trim();
  const answer = useAnswer(
    async (signal) => ({
      view,
      ...(await ask(capture, { view, scope: { frameId }, name }, signal)),
    }),
    [capture, view, frameId, name],
  );
  const pick = (row: Row) =>
    isOfFrames
      ? void goTo({ kind: "frame", id: Number(row.frame_id) }).catch(report)
      : setPicked(row);
  return (
    <>
      <div class="bar-of-panel">
        {Object.entries(VIEWS)
          .filter(([key]) => key !== "gpu-hang" || hasHang)
          .map(([key, { title }]) => (
            <button
              aria-pressed={key === view}
              onClick={() => {
                setView(key);
                setPicked(undefined);
              }}
            >
              {title}
            </button>
          ))}
        {isInDepth && captured.length > 1 && (
          <select
            aria-label="Captured frame"
            value={chosenFrame}
            onChange={(event) => setFrame(Number(event.currentTarget.value))}
          >
            <option value={0}>All captured frames</option>
            {captured.map(
              (each) => each.frameId && <option value={each.frameId}>Frame {each.frameId}</option>,
            )}
          </select>
        )}
        {!isOfFrames && (
          <input
            type="search"
            placeholder="Search"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        )}
        {answer.value?.hasMore && (
          <span class="faint">The first {formatNumber(MOST_ROWS)} rows</span>
        )}
      </div>
      <div class="gpu">
        <Answered answer={answer}>
          {({ view: shown, columns, rows }) => (
            <Table
              key={shown}
              columns={columns}
              rows={rows}
              barColumn={VIEWS[shown].barColumn}
              openLevels={VIEWS[shown].isTree ? ALL_LEVELS : undefined}
              onPick={pick}
            />
          )}
        </Answered>
        {picked && <Picked capture={capture} row={picked} />}
      </div>
    </>
  );
}

export function Gpu({ capture }: PanelProps) {
  const reports = useAnswer(
    () => select<Report>(capture.source, "SELECT kind, frame_id AS frameId FROM gpu_report"),
    [capture],
  );
  return reports.value ? <Views capture={capture} reports={reports.value} /> : null;
}
