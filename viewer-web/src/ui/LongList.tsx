import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { useSize } from "./Canvas";

const ROW_PX = 24;
const SPARE_ROWS = 8;

interface Props {
  count: number;
  head?: ComponentChildren;
  row: (index: number) => ComponentChildren;
  style?: Record<string, string>;
}

/** A table that has elements only for the rows in sight. */
export function LongList({ count, head, row, style }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const [height, setHeight] = useState(400);
  useSize(element, (_, newHeight) => setHeight(newHeight));
  const end = Math.min(Math.ceil((scrollTop + height) / ROW_PX) + SPARE_ROWS, count);
  const first = Math.max(end - Math.ceil(height / ROW_PX) - 2 * SPARE_ROWS, 0);
  return (
    <div
      class="table"
      role="table"
      aria-rowcount={count}
      style={style}
      ref={element}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
    >
      {head}
      <div role="rowgroup" style={{ paddingTop: first * ROW_PX, height: count * ROW_PX }}>
        {Array.from({ length: end - first }, (_, i) => row(first + i))}
      </div>
    </div>
  );
}
