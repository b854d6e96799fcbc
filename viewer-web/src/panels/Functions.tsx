// Switches the functions of a running program.
import { useEffect, useMemo, useState } from "preact/hooks";
import { report } from "../model/actions";
import { briefName, formatCount } from "../model/format";
import {
  hasEnded,
  listFunctions,
  type LiveFunction,
  savePreset,
  switchFunctions,
} from "../model/live";
import { Answered, Hint, useAnswer } from "../ui/Answer";
import { LongList } from "../ui/LongList";

/** The budget, or `hookline ctl`, may switch functions too. */
const REFRESH_MS = 2000;

const STATE_TEXT = {
  on: "on",
  auto: "on, within the budget",
  muted: "muted by the budget",
  off: "off",
};

type Switch = (enable: boolean, names: string[], groups: string[]) => void;

function Box({
  label,
  functions,
  onSwitch,
}: {
  label: string;
  functions: LiveFunction[];
  onSwitch: (enable: boolean) => void;
}) {
  const onCount = functions.filter(({ state }) => state === "on" || state === "auto").length;
  return (
    <label class="text" title={label}>
      <input
        type="checkbox"
        checked={onCount > 0 && onCount === functions.length}
        indeterminate={onCount > 0 && onCount < functions.length}
        onChange={(event) => onSwitch(event.currentTarget.checked)}
      />{" "}
      {briefName(label)}
    </label>
  );
}

function Lists({
  functions,
  filter,
  onSwitch,
}: {
  functions: LiveFunction[];
  filter: string;
  onSwitch: Switch;
}) {
  const shown = useMemo(() => {
    const wanted = filter.trim().toLowerCase();
    return functions.filter(({ name, file }) => `${name} ${file}`.toLowerCase().includes(wanted));
  }, [functions, filter]);
  const groups = useMemo(
    () => [...new Set(functions.flatMap((each) => each.groups))].sort(),
    [functions],
  );
  return (
    <div class="functions">
      <div class="groups">
        <Box
          label={`All ${formatCount(shown.length, "function")} listed`}
          functions={shown}
          onSwitch={(enable) => onSwitch(enable, [...new Set(shown.map(({ name }) => name))], [])}
        />
        {groups.length > 0 && <small class="faint">Groups</small>}
        {groups.map((group) => (
          <Box
            label={group}
            functions={functions.filter((each) => each.groups.includes(group))}
            onSwitch={(enable) => onSwitch(enable, [], [group])}
          />
        ))}
      </div>
      <LongList
        count={shown.length}
        style={{ "--columns": "minmax(240px, 2fr) 170px minmax(200px, 2fr)" }}
        row={(index) => {
          const { name, file, line, state } = shown[index];
          return (
            <div role="row" key={index}>
              <Box
                label={name}
                functions={[shown[index]]}
                onSwitch={(enable) => onSwitch(enable, [name], [])}
              />
              <div class="text faint">{STATE_TEXT[state]}</div>
              <div class="text faint">{file && `${file}:${line}`}</div>
            </div>
          );
        }}
      />
    </div>
  );
}

export function Functions() {
  const [filter, setFilter] = useState("");
  const [version, setVersion] = useState(0);
  const refresh = () => setVersion((old) => old + 1);
  const answer = useAnswer(listFunctions, [version]);
  useEffect(() => {
    const timer = answer.isBusy ? undefined : setTimeout(refresh, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [answer.isBusy]);
  const onSwitch: Switch = (...change) =>
    void switchFunctions(...change)
      .catch(report)
      .finally(refresh);
  if (hasEnded.value) return <Hint>The program has ended.</Hint>;
  return (
    <>
      <div class="bar-of-panel">
        <input
          type="search"
          placeholder="Filter by name or file"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <button onClick={() => void savePreset().catch(report)}>Save as preset</button>
      </div>
      <Answered answer={answer}>
        {(functions) => <Lists functions={functions} filter={filter} onSwitch={onSwitch} />}
      </Answered>
    </>
  );
}
