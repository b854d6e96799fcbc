import { signal } from "@preact/signals";

export const tooltip = signal<{ x: number; y: number; title: string; lines: string[] }>();

export const hideTooltip = (): void => void (tooltip.value = undefined);

export function Tooltip() {
  if (!tooltip.value) return null;
  const { x, y, title, lines } = tooltip.value;
  const style = {
    ...(x < innerWidth - 440 ? { left: x + 14 } : { right: innerWidth - x + 10 }),
    ...(y < innerHeight - 140 ? { top: y + 16 } : { bottom: innerHeight - y + 10 }),
  };
  return (
    <div class="tooltip" role="tooltip" style={style}>
      <b>{title}</b>
      {lines.map((line) => (
        <div>{line}</div>
      ))}
    </div>
  );
}
