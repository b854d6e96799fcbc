import { moveGroup, scrollTo, toggleGroup } from "../model/actions";
import { formatCount } from "../model/format";
import { KINDS } from "../model/kinds";
import { type GroupRow, USUAL_LANES } from "../model/layout";
import * as state from "../model/state";
import { wheelPixels } from "../ui/drag";
import { type Pane, panes } from "./scene";

const HEADING_PX = 25;
let draggedKey = "";

function TrackName({ row, pane }: { row: GroupRow; pane: Pane }) {
  const { key, title, subtitle, children } = row.group;
  const isPinned = state.arrangement.value.pinned.includes(key);
  const top = row.y + pane.offset - pane.top;
  // The name stays in sight while any of a tall row is.
  const nameTop = Math.min(Math.max(-top, 0), row.height - HEADING_PX);
  const zones = row.tracks.at(-1);
  const hiddenLanes = zones ? zones.track.lanes - zones.lanes : 0;
  const parts = row.tracks.filter(({ y }) => y - row.y >= nameTop + HEADING_PX - 6);
  return (
    <div
      class={children ? "track process" : "track"}
      style={{ top, height: row.height }}
      draggable
      onDragStart={() => (draggedKey = key)}
      onDragOver={(event) => event.preventDefault()}
      onDrop={() => draggedKey && moveGroup(draggedKey, key)}
      onDragEnd={() => (draggedKey = "")}
    >
      <div class="name" style={{ top: nameTop }}>
        <button
          class="fold"
          aria-expanded={!row.isCollapsed}
          title={`${title} ${subtitle}`}
          onClick={() => toggleGroup("collapsed", key)}
        >
          <span>{title}</span> <small>{subtitle}</small>
        </button>
        {!children && (
          <button
            class="pin"
            aria-pressed={isPinned}
            aria-label={`Pin ${title}`}
            onClick={() => toggleGroup("pinned", key)}
          >
            <svg viewBox="0 0 16 16">
              <path d="M5 1.5h6v1.5h-1v4l2 2v1.5H8.7V15H7.3v-4.5H4V9l2-2V3H5z" />
            </svg>
          </button>
        )}
      </div>
      {zones && zones.lanes >= USUAL_LANES && zones.track.lanes > USUAL_LANES && (
        <button
          class="link deeper"
          style={hiddenLanes > 0 ? { bottom: 4 } : { top: nameTop + 90 }}
          onClick={() => toggleGroup("deepened", key)}
        >
          {hiddenLanes > 0 ? `Show ${formatCount(hiddenLanes, "more level")}` : "Show fewer levels"}
        </button>
      )}
      {parts.map(({ track, y }) => (
        <small class="part" style={{ top: y - row.y }}>
          {KINDS[track.kind].title}
        </small>
      ))}
    </div>
  );
}

export function TrackNames() {
  return (
    <div
      class="track-names"
      onWheel={(event) => scrollTo(state.scrollY.value + wheelPixels(event)[1])}
    >
      {panes.value.map((pane) => (
        <div class="pane" style={{ height: pane.bottom - pane.top }}>
          {pane.rows.map((row) => (
            <TrackName key={row.group.key} row={row} pane={pane} />
          ))}
        </div>
      ))}
    </div>
  );
}
