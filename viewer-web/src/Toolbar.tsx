import { useSignalEffect } from "@preact/signals";
import { report } from "./model/actions";
import { formatCount, formatDuration } from "./model/format";
import { hasEnded } from "./model/live";
import { stepFrame, stepMatch, stepSlowest, updateMatches } from "./model/navigation";
import { fileSource, open } from "./model/opening";
import * as state from "./model/state";
import { FilePicker } from "./ui/FilePicker";
import { isDark } from "./ui/theme";

export function Logo() {
  return (
    <svg class="logo" viewBox="0 0 24 24" aria-hidden>
      <path d="M2 17h4l2-3 2 3 3-13 3 13h6" />
    </svg>
  );
}

function Search() {
  useSignalEffect(() => void updateMatches().catch(report));
  const matches = state.matches.value;
  return (
    <div class="joined">
      <label class="search">
        <input
          id="search"
          placeholder="Search functions"
          autocomplete="off"
          value={state.search.value}
          onInput={(event) => (state.search.value = event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && stepMatch(event.shiftKey)}
        />
        <small>{matches ? formatCount(matches.size, "function") : <kbd>/</kbd>}</small>
      </label>
      <button aria-label="Previous call" disabled={!matches?.size} onClick={() => stepMatch(true)}>
        ‹
      </button>
      <button aria-label="Next call" disabled={!matches?.size} onClick={() => stepMatch(false)}>
        ›
      </button>
    </div>
  );
}

function LiveButton() {
  const isFollowing = state.isFollowing.value;
  return (
    <button
      class={isFollowing && !hasEnded.value ? "live on" : "live"}
      title="P"
      onClick={() => (state.isFollowing.value = !isFollowing)}
    >
      {!isFollowing ? "Paused" : hasEnded.value ? "Ended" : "Live"}
    </button>
  );
}

export function Toolbar() {
  const capture = state.capture.value;
  return (
    <header class="toolbar">
      <Logo />
      <h1 title={capture?.facts.command ?? ""}>{capture?.source.title ?? "Hookline"}</h1>
      {state.config.live ? (
        <LiveButton />
      ) : (
        !!capture?.facts.isExcerpt && (
          <span
            class="chip"
            title="Only a part of the run is here, and every figure is of that part"
          >
            Excerpt
          </span>
        )
      )}
      <span class="facts">
        {capture &&
          [
            formatDuration(capture.facts.dur),
            formatCount(capture.facts.zones, "zone"),
            formatCount(capture.threads.length, "thread"),
          ].join(" · ")}
      </span>
      {!!capture?.facts.frames && (
        <div class="joined">
          <button
            aria-label="Previous frame"
            title="Previous frame (←)"
            onClick={() => stepFrame(-1)}
          >
            ‹
          </button>
          <button title="N" onClick={() => stepSlowest(1)}>
            Next-slowest frame
          </button>
          <button aria-label="Next frame" title="Next frame (→)" onClick={() => stepFrame(1)}>
            ›
          </button>
        </div>
      )}
      {capture && <Search />}
      {!state.config.live && (
        <FilePicker onPick={(file) => void open(fileSource(file))}>Open…</FilePicker>
      )}
      <button
        aria-label="Theme"
        title="Light or dark (T)"
        onClick={() => (isDark.value = !isDark.value)}
      >
        ◐
      </button>
      <button aria-label="Help" title="Keys (?)" onClick={() => (state.showsHelp.value = true)}>
        ?
      </button>
    </header>
  );
}
