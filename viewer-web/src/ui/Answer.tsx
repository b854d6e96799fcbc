import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

export interface Answer<T> {
  /** The last one stays while the next is worked out. */
  value?: T;
  error?: string;
  isBusy: boolean;
}

/** Asks again when `inputs` change, and cancels what is no longer wanted. */
export function useAnswer<T>(
  ask: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
): Answer<T> {
  const [last, setLast] = useState<{ value?: T; error?: string; inputs?: unknown[] }>({});
  useEffect(() => {
    const asking = new AbortController();
    const settle = (result: typeof last) => asking.signal.aborted || setLast({ ...result, inputs });
    ask(asking.signal).then(
      (value) => settle({ value }),
      (error: Error) => settle({ error: error.message }),
    );
    return () => asking.abort();
  }, inputs);
  return { ...last, isBusy: !last.inputs || inputs.some((input, i) => input !== last.inputs?.[i]) };
}

export function Answered<T>({
  answer,
  children,
}: {
  answer: Answer<T>;
  children: (value: T) => ComponentChildren;
}) {
  return (
    <div class="answer" aria-busy={answer.isBusy}>
      {answer.error !== undefined && <Hint>{answer.error}</Hint>}
      {answer.value !== undefined && children(answer.value)}
    </div>
  );
}

export const Hint = ({ children }: { children: ComponentChildren }) => (
  <p class="hint">{children}</p>
);
