import { computed, effect, signal } from "@preact/signals";
import { engines } from "../engine/engine";
import type { Rows } from "../engine/protocol";
import { formatCount, formatDuration } from "../model/format";
import * as state from "../model/state";
import { type Answer, Answered } from "../ui/Answer";
import { Table } from "../ui/Table";
import type { PanelProps } from "./scope";

const MOST_ROWS = 100_000;

// Outside the component, so that they outlast a visit to another tab.
const text = signal(
  "SELECT id, name, dur, self_dur, depth\nFROM zone\nORDER BY dur DESC\nLIMIT 100",
);
const answer = signal<Answer<Rows & { tookNs: number }>>({ isBusy: false });
let running: AbortController | undefined;

// A result belongs to its file. A live view's versions count as one.
const file = computed(() => state.config.live || state.capture.value);
effect(() => {
  void file.value;
  running?.abort();
  running = undefined;
  answer.value = { isBusy: false };
});

async function run({ capture }: PanelProps): Promise<void> {
  running?.abort();
  const { signal: stopped } = (running = new AbortController());
  answer.value = { ...answer.value, isBusy: true };
  const startMs = performance.now();
  const request = { sql: text.value, mostRows: MOST_ROWS };
  const result = await engines.console.call([capture.source], "query", request, stopped).then(
    (rows) => ({ value: { ...rows, tookNs: 1e6 * (performance.now() - startMs) } }),
    (error: Error) => ({ error: error.message }),
  );
  if (stopped === running?.signal) answer.value = { ...result, isBusy: false };
}

export function Console(props: PanelProps) {
  const { value, isBusy } = answer.value;
  return (
    <div class="console">
      <div>
        <textarea
          aria-label="SQL"
          class="code"
          spellcheck={false}
          value={text.value}
          onInput={(event) => (text.value = event.currentTarget.value)}
          onKeyDown={(event) =>
            event.key === "Enter" && (event.ctrlKey || event.metaKey) && void run(props)
          }
        />
        <div class="bar-of-panel">
          <button title="Ctrl+Enter" onClick={() => (isBusy ? running?.abort() : void run(props))}>
            {isBusy ? "Stop" : "Run"}
          </button>
          {value && (
            <span class="faint">
              {value.hasMore && "The first "}
              {formatCount(value.rows.length, "row")} in {formatDuration(value.tookNs)}
            </span>
          )}
        </div>
      </div>
      <Answered answer={answer.value}>{(rows) => <Table {...rows} isRaw />}</Answered>
    </div>
  );
}
