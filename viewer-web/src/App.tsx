import { useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { HELP } from "./keys";
import { liveMessage } from "./model/live";
import { fileSource, open } from "./model/opening";
import * as state from "./model/state";
import { Panels } from "./panels/Panels";
import { FrameStrip } from "./timeline/FrameStrip";
import { Timeline } from "./timeline/Timeline";
import { Logo, Toolbar } from "./Toolbar";
import { FilePicker } from "./ui/FilePicker";
import { Tooltip } from "./ui/Tooltip";

const FIRST_STEPS = `clang++ -O2 $(hookline flags) *.cpp -o game
hookline record -o run.hlt --frame tick -- ./game
hookline import run.hlt     # makes run.db`;

function Welcome() {
  if (state.isOpening.value || state.config.live) {
    const waiting = state.config.live
      ? liveMessage.value || "Waiting for the program…"
      : "Opening…";
    return <main class="welcome faint">{waiting}</main>;
  }
  return (
    <main class="welcome">
      <div>
        <Logo />
        <h2>Drop a capture's .db file here</h2>
        <p class="faint">It is read in place, and never leaves this computer.</p>
        <FilePicker onPick={(file) => void open(fileSource(file))}>Choose a file…</FilePicker>
        <p class="faint">No capture yet? Build with one flag, and record:</p>
        <pre>{FIRST_STEPS}</pre>
      </div>
    </main>
  );
}

function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  useSignalEffect(() =>
    state.showsHelp.value ? dialog.current?.showModal() : dialog.current?.close(),
  );
  const close = () => (state.showsHelp.value = false);
  return (
    <dialog ref={dialog} onClose={close} onClick={close}>
      <h2>Keys and mouse</h2>
      <dl>
        {HELP.map(([keys, effect]) => (
          <>
            <dt>{keys}</dt>
            <dd>{effect}</dd>
          </>
        ))}
      </dl>
    </dialog>
  );
}

function Notice() {
  if (!state.notice.value) return null;
  return (
    <div class="notice">
      <span role="alert">{state.notice.value}</span>
      <button class="plain" aria-label="Dismiss" onClick={() => (state.notice.value = "")}>
        ×
      </button>
    </div>
  );
}

export function App() {
  const capture = state.capture.value;
  return (
    <>
      <Toolbar />
      <Notice />
      {capture ? (
        <>
          <FrameStrip />
          <Timeline />
          <Panels capture={capture} />
        </>
      ) : (
        <Welcome />
      )}
      <Tooltip />
      <Help />
    </>
  );
}
