-- Database format 1. docs/database.md is the specification. Times are nanoseconds.

CREATE TABLE capture (  -- One row.
  ts INTEGER NOT NULL,         -- When the capture began, on CLOCK_MONOTONIC.
  dur INTEGER NOT NULL,
  unix_time_ns INTEGER,        -- The wall clock at ts.
  clock TEXT,                  -- What the hooks read.
  zone_cost_ps INTEGER,        -- About what recording one zone added to the program's time.
  zones INTEGER NOT NULL,      -- The number of rows in zone.
  frame_mode TEXT,             -- 'call', 'between', or 'marked' by the program; NULL if none.
  frame_selector TEXT,
  frame_problem TEXT,          -- Why the trace's own choice of frames was refused.
  source TEXT NOT NULL,        -- Identifies the trace's bytes and the import's options.
  on_demand INTEGER NOT NULL   -- 1 if Hookline made this file unasked, and so may replace it.
);

CREATE TABLE process (
  id INTEGER PRIMARY KEY,
  pid INTEGER,
  name TEXT NOT NULL,
  cmdline TEXT
);

CREATE TABLE thread (
  id INTEGER PRIMARY KEY,
  process_id INTEGER NOT NULL,
  tid INTEGER,
  name TEXT NOT NULL,
  end_ts INTEGER,              -- When its recording ended.
  is_fiber INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE function (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,          -- Qualified, without parameters.
  symbol TEXT,
  file TEXT,
  line INTEGER,
  module TEXT,
  groups TEXT,                 -- Names, with commas between them.
  color INTEGER,               -- Of a manual zone, as 0xRRGGBB.
  has_unguarded_copies INTEGER NOT NULL DEFAULT 0,  -- Inlined where its calls leave no zone.
  was_off INTEGER NOT NULL DEFAULT 0                -- Off for some or all of the capture.
);

CREATE TABLE frame (
  id INTEGER PRIMARY KEY,      -- From 1, in order of time.
  name TEXT NOT NULL,
  thread_id INTEGER NOT NULL,
  ts INTEGER NOT NULL,
  dur INTEGER NOT NULL,
  zone_id INTEGER,             -- The call that began it; NULL for a marked frame.
  overhead_dur INTEGER,        -- About what its zones cost; NULL if it ended on another thread.
  settling INTEGER NOT NULL DEFAULT 0  -- Left out of percentiles: the budget was still settling.
);

CREATE TABLE function_switch (  -- From ts on, the function was on or off in the process.
  function_id INTEGER NOT NULL,
  process_id INTEGER NOT NULL,
  ts INTEGER NOT NULL,
  enabled INTEGER NOT NULL,
  by_budget INTEGER NOT NULL   -- 1 if the budget muted it.
);

CREATE TABLE unfinished_frame (  -- Calls of the frame function whose whole length is unknown.
  name TEXT NOT NULL,
  thread_id INTEGER NOT NULL,
  ts INTEGER NOT NULL,
  dur INTEGER NOT NULL,        -- It lasted at least this long.
  zone_id INTEGER
);

CREATE TABLE function_stats (  -- A row for each function that has a zone.
  function_id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  calls INTEGER NOT NULL,
  total_dur INTEGER NOT NULL,  -- Counts recursive calls once.
  self_dur INTEGER NOT NULL,
  min_dur INTEGER,             -- These four cover finished calls only; NULL if there is none.
  max_dur INTEGER,
  p50_dur INTEGER,             -- Nearest rank, within 1%.
  p99_dur INTEGER,
  partial INTEGER NOT NULL,    -- Some calls left no zone: has_unguarded_copies or was_off.
  unfinished_calls INTEGER NOT NULL
);

CREATE TABLE call_tree (       -- The calls that share a path of callers, over all threads.
  id INTEGER PRIMARY KEY,      -- Greater than its parent's.
  parent_id INTEGER,           -- NULL at depth 0.
  function_id INTEGER,         -- NULL stands for the paths that a full tree had no room for.
  depth INTEGER NOT NULL,
  calls INTEGER NOT NULL,
  total_dur INTEGER NOT NULL,
  self_dur INTEGER NOT NULL
);

CREATE TABLE loss (
  thread_id INTEGER,           -- NULL if any thread may be affected.
  ts INTEGER NOT NULL,
  dur INTEGER NOT NULL,
  events INTEGER,              -- NULL if unknown.
  reason TEXT NOT NULL
);

-- What the program said through hookline.h. An end is NULL if the capture lacks it.

CREATE TABLE zone_note (zone_id INTEGER NOT NULL, text TEXT, value REAL);

CREATE TABLE marked_frame (    -- Of every name; frame has those of capture.frame_selector.
  name TEXT NOT NULL,
  key INTEGER NOT NULL,
  thread_id INTEGER NOT NULL,
  end_thread_id INTEGER NOT NULL,
  ts INTEGER NOT NULL,
  dur INTEGER NOT NULL
);

CREATE TABLE async_span (
  name TEXT NOT NULL,
  key INTEGER NOT NULL,
  thread_id INTEGER NOT NULL,
  end_thread_id INTEGER,
  ts INTEGER NOT NULL,
  dur INTEGER
);

CREATE TABLE flow (
  name TEXT NOT NULL,
  key INTEGER NOT NULL,
  step INTEGER NOT NULL,       -- From 1, for each name and key in a process.
  thread_id INTEGER NOT NULL,
  ts INTEGER NOT NULL
);

CREATE TABLE counter (name TEXT NOT NULL, thread_id INTEGER NOT NULL, ts INTEGER NOT NULL, value REAL);

CREATE TABLE message (thread_id INTEGER NOT NULL, ts INTEGER NOT NULL, text TEXT NOT NULL);

CREATE TABLE lock (            -- A row for each time that a thread asked for one.
  name TEXT NOT NULL,
  address INTEGER NOT NULL,
  thread_id INTEGER NOT NULL,
  ts INTEGER NOT NULL,
  wait_dur INTEGER,
  hold_dur INTEGER,
  holder_thread_id INTEGER     -- Whose release it waited for; NULL if the lock was free.
);

CREATE TABLE allocation (
  pool TEXT NOT NULL,
  address INTEGER NOT NULL,
  size INTEGER,
  thread_id INTEGER NOT NULL,
  ts INTEGER NOT NULL,
  free_thread_id INTEGER,
  free_ts INTEGER
);

-- The storage behind zone.

CREATE TABLE zone_chunk (      -- What a query needs in order to skip a chunk.
  first_id INTEGER PRIMARY KEY,
  zone_count INTEGER NOT NULL,
  thread_id INTEGER NOT NULL,
  first_ts INTEGER NOT NULL,   -- The starts of its first and last zones.
  last_ts INTEGER NOT NULL,
  max_dur INTEGER NOT NULL,
  function_set BLOB NOT NULL
);

CREATE TABLE zone_chunk_data (
  first_id INTEGER PRIMARY KEY,
  unit_ns INTEGER NOT NULL,
  outer_depth INTEGER NOT NULL,
  ancestors BLOB NOT NULL,
  functions BLOB NOT NULL,
  exits BLOB NOT NULL,
  gaps BLOB NOT NULL,
  durs BLOB NOT NULL
);

CREATE TABLE zone_late_end (   -- Zones that were still open when their chunk was written.
  zone_id INTEGER PRIMARY KEY,
  dur INTEGER NOT NULL,
  self_dur INTEGER NOT NULL,
  unfinished INTEGER NOT NULL
);
