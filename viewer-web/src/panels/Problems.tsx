import { goTo, report, setView } from "../model/actions";
import { select } from "../model/capture";
import { formatDuration } from "../model/format";
import { SINCE_START } from "../model/kinds";
import * as state from "../model/state";
import { Answered, Hint, useAnswer } from "../ui/Answer";
import type { PanelProps } from "./scope";

interface Problem {
  kind: string;
  stakeDur: number;
  ts: number | null;
  frameId: number | null;
  summary: string;
  advice: string;
}

const SQL = `SELECT kind, stake_dur AS stakeDur, ts ${SINCE_START} AS ts, frame_id AS frameId, summary, advice
             FROM problem ORDER BY id`;

function showProblem({ frameId, ts, stakeDur }: Problem): void {
  state.isFollowing.value = false;
  const reachNs = Math.min(Math.max(stakeDur, 1e5), 2e7);
  if (frameId) goTo({ kind: "frame", id: frameId }).catch(report);
  else if (ts !== null) setView({ fromNs: ts - reachNs / 2, toNs: ts + reachNs });
}

export function Problems({ capture }: PanelProps) {
  return (
    <Answered answer={useAnswer(() => select<Problem>(capture.source, SQL), [capture])}>
      {(problems) =>
        problems.length === 0 ? (
          <Hint>No spikes, hitches, contention, loss or high overhead were found.</Hint>
        ) : (
          <ol class="prose causes">
            {problems.map((problem) => (
              <li>
                <b title="The time at stake">{formatDuration(problem.stakeDur)}</b>
                <span class="chip">{problem.kind}</span>
                <div>
                  {problem.summary}{" "}
                  {problem.ts !== null && (
                    <button class="link" onClick={() => showProblem(problem)}>
                      Show
                    </button>
                  )}
                  <div class="faint">{problem.advice}</div>
                </div>
              </li>
            ))}
          </ol>
        )
      }
    </Answered>
  );
}
