import { useMemo, useState } from "preact/hooks";
import type { Rows } from "../engine/protocol";
import { briefName, formatCount, formatDuration, formatNumber } from "../model/format";
import { Answered, Hint } from "../ui/Answer";
import { colorOfName, toCss } from "../ui/theme";
import { hideTooltip, tooltip } from "../ui/Tooltip";
import { MOST_TREE_ROWS } from "./Profiles";
import { type PanelProps, SamplePicker, samplesOf, ScopeBar, useView } from "./scope";

const LEVEL_PX = 20;
const LEAST_SHARE = 0.001;

interface Box {
  name: string;
  depth: number;
  offset: number;
  totalDur: number;
  selfDur: number;
  calls: number;
}

/** From the rows of the top-down view, under a root that stands for all of them. */
function placeBoxes({ columns, rows }: Rows): Box[] {
  const nextOffsets = [0];
  // Counted samples have `total_count` and `self_count`, and no samples have calls.
  const places = ["total_", "self_", "calls", "depth"].map((start) =>
    columns.findIndex((column) => column.startsWith(start)),
  );
  const boxes = rows.map((row) => {
    const [totalDur, selfDur, calls, depth] = places.map((at) => Number(row[at] ?? 0));
    const offset = (nextOffsets[depth + 1] = nextOffsets[depth]);
    nextOffsets[depth] += totalDur;
    return { name: String(row.at(-1)), depth: depth + 1, offset, totalDur, selfDur, calls };
  });
  return [
    { name: "all", depth: 0, offset: 0, totalDur: nextOffsets[0], selfDur: 0, calls: 0 },
    ...boxes,
  ];
}

function Boxes(table: Rows) {
  const boxes = useMemo(() => placeBoxes(table), [table.rows]);
  const amount = table.columns.includes("total_dur") ? formatDuration : formatNumber;
  const [picked, setPicked] = useState<Box>();
  const root = picked && boxes.includes(picked) ? picked : boxes[0];
  if (root.totalDur === 0) return <Hint>Nothing here.</Hint>;
  const shareAt = (offset: number) =>
    Math.min(Math.max((offset - root.offset) / root.totalDur, 0), 1);
  const describe = (box: Box, { clientX: x, clientY: y }: MouseEvent) => {
    const total = `${amount(box.totalDur)}, ${((100 * box.totalDur) / boxes[0].totalDur).toFixed(1)}%`;
    const calls = table.columns.includes("calls") ? `, in ${formatCount(box.calls, "call")}` : "";
    const own = `${amount(box.selfDur)} of its own${calls}`;
    tooltip.value = { x, y, title: box.name, lines: box.depth > 0 ? [total, own] : [total] };
  };
  return (
    <div class="flame" onPointerLeave={hideTooltip}>
      {boxes.map((box) => {
        const [from, to] = [shareAt(box.offset), shareAt(box.offset + box.totalDur)];
        const style = {
          left: `${100 * from}%`,
          width: `${100 * (to - from)}%`,
          top: box.depth * LEVEL_PX,
          background: box.depth > 0 ? toCss(colorOfName(box.name)) : "var(--frame)",
          opacity: box.depth < root.depth ? 0.55 : 1,
        };
        return (
          to - from >= LEAST_SHARE && (
            <button
              style={style}
              onClick={() => setPicked(box)}
              onPointerMove={(event) => describe(box, event)}
            >
              {to - from > 0.015 && briefName(box.name)}
            </button>
          )
        );
      })}
    </div>
  );
}

export function FlameGraph({ capture }: PanelProps) {
  return (
    <>
      <ScopeBar capture={capture}>
        <SamplePicker capture={capture} />
      </ScopeBar>
      <Answered
        answer={useView(capture, "top-down", MOST_TREE_ROWS, undefined, samplesOf(capture))}
      >
        {(table) => <Boxes {...table} />}
      </Answered>
    </>
  );
}
