import type { ComponentChildren } from "preact";

export function FilePicker({
  onPick,
  children,
}: {
  onPick: (file: File) => void;
  children: ComponentChildren;
}) {
  function choose() {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = () => input.files?.[0] && onPick(input.files[0]);
    input.click();
  }
  return <button onClick={choose}>{children}</button>;
}
