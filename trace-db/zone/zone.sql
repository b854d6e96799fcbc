CREATE TABLE zone (  -- A row for each call.
  id INTEGER PRIMARY KEY,  -- From 1. On one thread, in order of entry.
  thread_id INTEGER NOT NULL,  -- A thread.id.
  function_id INTEGER NOT NULL,  -- A function.id.
  name TEXT NOT NULL,  -- The function's.
  ts INTEGER NOT NULL,  -- When it began.
  dur INTEGER NOT NULL,  -- How long it lasted.
  self_dur INTEGER NOT NULL,  -- dur less the dur of its children.
  depth INTEGER NOT NULL,  -- 0 for an outermost call.
  parent_id INTEGER,  -- The enclosing zone; NULL at depth 0.
  unfinished INTEGER NOT NULL  -- 1 if it lasted longer than dur: its exit or entry is missing.
);
