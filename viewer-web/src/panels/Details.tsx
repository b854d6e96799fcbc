import {
  clearSelection,
  report,
  selectItem,
  showHistogram,
  zoomToSelection,
} from "../model/actions";
import { columnTitle, formatCell } from "../model/format";
import * as state from "../model/state";

const UNLISTED = new Set(["title", "thread_id", "parent_id", "line"]);
const [LINES_BEFORE, LINES_AFTER] = [2, 40];

/** If the page was exported with that file. */
export function sourceLines(file: string): string[] | undefined {
  const { sources = {} } = state.config;
  const isOwnCapture = state.capture.value?.source.key === "embedded";
  return isOwnCapture && Object.hasOwn(sources, file) ? sources[file].split(/\r?\n/) : undefined;
}

function Source({ file, line }: { file: string; line: number }) {
  const lines = sourceLines(file);
  if (!lines || line < 1) return null;
  const first = Math.max(line - LINES_BEFORE, 1);
  return (
    <pre aria-label="Source">
      {lines.slice(first - 1, line + LINES_AFTER).map((text, i) => (
        <div class={first + i === line ? "here" : ""}>
          <small>{first + i}</small>
          {text}
        </div>
      ))}
    </pre>
  );
}

export function Details() {
  if (!state.selection.value) return null;
  const { kind, detail } = state.selection.value;
  const { title, parent_id: parentId, file, line } = detail;
  const fields = Object.entries(file && line ? { ...detail, file: `${file}:${line}` } : detail);
  return (
    <aside class="details" aria-label="Details">
      <header>
        <h2 class="code">{title}</h2>
        <button class="plain" aria-label="Close" onClick={clearSelection}>
          ×
        </button>
      </header>
      <div class="buttons">
        <button onClick={zoomToSelection}>Zoom to it</button>
        {parentId && (
          <button onClick={() => void selectItem({ kind, id: Number(parentId) }).catch(report)}>
            Caller
          </button>
        )}
        {kind === "zone" && <button onClick={() => showHistogram(title)}>Histogram</button>}
      </div>
      <dl>
        {fields
          .filter(
            ([name, value]) =>
              !UNLISTED.has(name) &&
              value !== null &&
              value !== "" &&
              (name !== "dur" || kind === "zone" || value !== 0),
          )
          .map(([name, value]) => (
            <>
              <dt>{columnTitle(name)}</dt>
              <dd class={name === "stack" ? "stack" : undefined}>{formatCell(name, value)}</dd>
            </>
          ))}
      </dl>
      {file && <Source file={String(file)} line={Number(line)} />}
    </aside>
  );
}
