-- Database format 4. docs/database.md is the specification. Times are nanoseconds.

CREATE TABLE capture (  -- The capture; there is one row.
  ts INTEGER NOT NULL,             -- When it began, on CLOCK_MONOTONIC.
  dur INTEGER NOT NULL,            -- Its length.
  unix_time_ns INTEGER,            -- The wall clock at ts.
  clock TEXT,                      -- What the hooks read.
  zone_cost_ps INTEGER,            -- About what recording one zone added to the program's time.
  zones INTEGER NOT NULL,          -- The number of rows in zone.
  frame_mode TEXT,                 -- 'call', 'between', or 'marked' by the program; NULL if none.
  frame_selector TEXT,             -- The function or name that makes frames.
  frame_problem TEXT,              -- Why the trace's own choice of frames was refused.
  source TEXT NOT NULL,            -- The trace's size and hash, a semicolon, and how it was imported.
  on_demand INTEGER NOT NULL,      -- 1 if Hookline made this file unasked, and so may replace it.
  is_excerpt INTEGER NOT NULL      -- 1 for a piece of a run, such as a flight recorder saves.
);

CREATE TABLE process (  -- A process; an exec begins a new row.
  id INTEGER PRIMARY KEY,          -- From 1; 0 stands for an unknown process.
  pid INTEGER,                     -- In the recorder's pid namespace.
  name TEXT NOT NULL,              -- The kernel's name for it.
  cmdline TEXT                     -- Its arguments, with spaces between them.
);

CREATE TABLE thread (  -- A thread, fiber or GPU queue; a reused tid gets a new row.
  id INTEGER PRIMARY KEY,          -- From 1.
  process_id INTEGER NOT NULL,     -- A row of process.
  tid INTEGER,                     -- The kernel's id; NULL for a fiber, or if unknown.
  name TEXT NOT NULL,              -- The last that it had.
  end_ts INTEGER,                  -- When its recording ended.
  is_fiber INTEGER NOT NULL DEFAULT 0  -- 1 for a fiber that the program announced.
);

CREATE TABLE function (  -- An instrumented function or manual zone, called or not.
  id INTEGER PRIMARY KEY,          -- From 1.
  name TEXT NOT NULL,              -- Qualified, without parameters.
  symbol TEXT,                     -- As the linker knows it.
  file TEXT,                       -- Where it is defined.
  line INTEGER,                    -- The line there; 0 if unknown.
  module TEXT,                     -- The path of its program or shared library.
  groups TEXT,                     -- Names, with commas between them.
  color INTEGER,                   -- Of a manual zone, as 0xRRGGBB.
  has_unguarded_copies INTEGER NOT NULL DEFAULT 0,  -- Inlined where its calls leave no zone.
  was_off INTEGER NOT NULL DEFAULT 0  -- Off for some or all of the capture.
);

CREATE TABLE frame (  -- A whole frame.
  id INTEGER PRIMARY KEY,          -- From 1, in order of time.
  name TEXT NOT NULL,              -- Of the frame function, or as the program marked it.
  thread_id INTEGER NOT NULL,      -- Where it began.
  ts INTEGER NOT NULL,             -- Its start.
  dur INTEGER NOT NULL,            -- Its length.
  zone_id INTEGER,                 -- The call that began it; NULL for a marked frame.
  overhead_dur INTEGER,            -- About what its zones cost; NULL if it ended on another thread.
  settling INTEGER NOT NULL DEFAULT 0  -- Left out of percentiles: the budget was still settling.
);

CREATE TABLE function_switch (  -- A function going on or off, or its first state.
  function_id INTEGER NOT NULL,    -- A row of function.
  process_id INTEGER NOT NULL,     -- Each process has its own switches.
  ts INTEGER NOT NULL,             -- From when.
  enabled INTEGER NOT NULL,        -- 1 for on.
  by_budget INTEGER NOT NULL       -- 1 if the budget muted it.
);

CREATE TABLE probe (  -- A function that has no hooks, and was recorded through uprobes.
  function_id INTEGER PRIMARY KEY, -- A row of function.
  cost_dur INTEGER NOT NULL        -- About what each call added to the program's time.
);

CREATE TABLE unfinished_frame (  -- A frame whose whole length is unknown.
  name TEXT NOT NULL,              -- As in frame or marked_frame.
  thread_id INTEGER NOT NULL,      -- Where it began.
  ts INTEGER NOT NULL,             -- Its start.
  dur INTEGER NOT NULL,            -- It lasted at least this long.
  zone_id INTEGER                  -- As in frame.
);

CREATE TABLE function_stats (  -- A function that has a zone, over the whole capture.
  function_id INTEGER PRIMARY KEY,  -- A row of function.
  name TEXT NOT NULL,              -- As in function.
  calls INTEGER NOT NULL,          -- Its zones, unfinished ones too.
  total_dur INTEGER NOT NULL,      -- With callees; counts recursive calls once.
  self_dur INTEGER NOT NULL,       -- Without recorded callees.
  min_dur INTEGER,                 -- The quickest finished call; NULL if there is none.
  max_dur INTEGER,                 -- The slowest finished call.
  p50_dur INTEGER,                 -- Of finished calls, by nearest rank, within 1%.
  p99_dur INTEGER,                 -- Likewise.
  partial INTEGER NOT NULL,        -- Some calls left no zone: has_unguarded_copies or was_off.
  unfinished_calls INTEGER NOT NULL  -- Those of calls whose whole length is unknown.
);

CREATE TABLE call_tree (  -- The calls that share a path of callers, over all threads.
  id INTEGER PRIMARY KEY,          -- Greater than its parent's.
  parent_id INTEGER,               -- NULL at depth 0.
  function_id INTEGER,             -- NULL stands for the paths that a full tree had no room for.
  depth INTEGER NOT NULL,          -- 0 is outermost.
  calls INTEGER NOT NULL,          -- By this path.
  total_dur INTEGER NOT NULL,      -- With callees.
  self_dur INTEGER NOT NULL        -- Without recorded callees.
);

CREATE TABLE problem (  -- A finding of the import.
  id INTEGER PRIMARY KEY,          -- From 1, the most time at stake first.
  kind TEXT NOT NULL,              -- 'spike', 'periodic', 'contention', 'loss' or 'overhead';
                                   -- or one that begins with 'gpu_'.
  stake_dur INTEGER NOT NULL,      -- The time that it cost, or that is in doubt.
  ts INTEGER,                      -- Where to look: the worst case, or the first loss.
  thread_id INTEGER,               -- Of the worst case.
  frame_id INTEGER,                -- The slowest of its frames.
  summary TEXT NOT NULL,           -- What happened, for people.
  advice TEXT NOT NULL             -- What to do about it.
);

CREATE TABLE loss (  -- Something missing or disturbed.
  thread_id INTEGER,               -- NULL if any thread may be affected.
  ts INTEGER NOT NULL,             -- When it began.
  dur INTEGER NOT NULL,            -- 0 if it has no known length.
  events INTEGER,                  -- How many are missing; NULL if unknown.
  reason TEXT NOT NULL             -- The page on the database lists them.
);

-- What the program said through hookline.h. An end is NULL if the capture lacks it.

CREATE TABLE zone_note (  -- Text or a value added to a manual zone.
  zone_id INTEGER NOT NULL,        -- A row of zone.
  text TEXT,                       -- NULL for a value.
  value REAL                       -- NULL for text.
);

CREATE TABLE marked_frame (  -- A frame of any name; frame has those of capture.frame_selector.
  name TEXT NOT NULL,              -- As marked.
  key INTEGER NOT NULL,            -- Tells overlapping ones apart.
  thread_id INTEGER NOT NULL,      -- Where it began.
  end_thread_id INTEGER NOT NULL,  -- Where it ended.
  ts INTEGER NOT NULL,             -- Its start.
  dur INTEGER NOT NULL,            -- Its length.
  overhead_dur INTEGER             -- As in frame.
);

CREATE TABLE async_span (  -- A span that need not nest.
  name TEXT NOT NULL,              -- As given.
  key INTEGER NOT NULL,            -- Tells overlapping ones apart.
  thread_id INTEGER NOT NULL,      -- Where it began.
  end_thread_id INTEGER,           -- Where it ended.
  ts INTEGER NOT NULL,             -- Its start.
  dur INTEGER                      -- Its length.
);

CREATE TABLE flow (  -- A step in the path of one piece of work.
  name TEXT NOT NULL,              -- As given.
  key INTEGER NOT NULL,            -- Which piece of work.
  step INTEGER NOT NULL,           -- From 1, for each name and key in a process.
  thread_id INTEGER NOT NULL,      -- Where.
  ts INTEGER NOT NULL              -- When.
);

CREATE TABLE counter (  -- A new value of a counter.
  name TEXT NOT NULL,              -- As given.
  thread_id INTEGER NOT NULL,      -- Who set it.
  ts INTEGER NOT NULL,             -- When.
  value REAL                       -- NULL for NaN.
);

CREATE TABLE message (  -- A message.
  thread_id INTEGER NOT NULL,      -- Who wrote it.
  ts INTEGER NOT NULL,             -- When.
  text TEXT NOT NULL               -- As given.
);

CREATE TABLE lock (  -- A thread asking for a lock.
  name TEXT NOT NULL,              -- As given.
  address INTEGER NOT NULL,        -- Which lock, in its process.
  thread_id INTEGER NOT NULL,      -- Who asked.
  ts INTEGER NOT NULL,             -- When.
  wait_dur INTEGER,                -- Until it was held.
  hold_dur INTEGER,                -- From then until its release.
  holder_thread_id INTEGER         -- Whose release it waited for; NULL if the lock was free.
);

CREATE TABLE allocation (  -- An allocation, and its release.
  pool TEXT NOT NULL,              -- As given.
  address INTEGER NOT NULL,        -- In its process.
  size INTEGER,                    -- In bytes.
  thread_id INTEGER NOT NULL,      -- Who made it.
  ts INTEGER NOT NULL,             -- When.
  free_thread_id INTEGER,          -- Who released it.
  free_ts INTEGER                  -- When.
);

CREATE TABLE zone_stack (  -- The call stack of a manual zone.
  zone_id INTEGER PRIMARY KEY,     -- A row of zone.
  stack_id INTEGER NOT NULL        -- A row of stack.
);

CREATE TABLE message_stack (  -- The call stack of a message; a NATURAL JOIN pairs the two.
  thread_id INTEGER NOT NULL,      -- As in message.
  ts INTEGER NOT NULL,             -- As in message.
  text TEXT NOT NULL,              -- As in message.
  stack_id INTEGER NOT NULL        -- A row of stack.
);

CREATE TABLE allocation_stack (  -- The call stack of an allocation; a NATURAL JOIN pairs the two.
  pool TEXT NOT NULL,              -- As in allocation.
  address INTEGER NOT NULL,        -- As in allocation.
  thread_id INTEGER NOT NULL,      -- As in allocation.
  ts INTEGER NOT NULL,             -- As in allocation.
  stack_id INTEGER NOT NULL        -- A row of stack.
);

-- What the kernel saw, in instrumented code or not.

CREATE TABLE thread_state (  -- A stretch in which a thread ran, waited for a core, or was blocked.
  thread_id INTEGER NOT NULL,      -- Whose.
  ts INTEGER NOT NULL,             -- Its start.
  dur INTEGER NOT NULL,            -- Its length.
  state TEXT NOT NULL,             -- 'Running'; 'R', runnable; 'S', asleep; 'D', uninterruptible.
  cpu INTEGER,                     -- The core that it had or, for R, got next; NULL if blocked.
  waker_thread_id INTEGER,         -- For R: the thread that woke it, if one of the capture's did.
  cause TEXT                       -- For R, who had the core. For S and D: 'sleep', 'mutex',
                                   -- 'page fault' or a system call.
);

CREATE TABLE sample (  -- A call stack, taken at a moment.
  thread_id INTEGER NOT NULL,      -- Whose.
  ts INTEGER NOT NULL,             -- When; for blocked time or a burst of faults, its start.
  dur INTEGER NOT NULL,            -- The time that it stands for.
  event TEXT NOT NULL,             -- 'user', 'kernel' and 'blocked' share out the time. Any other,
                                   -- such as 'page-faults', is counted.
  count INTEGER NOT NULL,          -- How many of the event it stands for.
  stack_id INTEGER                 -- A row of stack; NULL if unknown.
);

CREATE TABLE stack (  -- A path of calls.
  id INTEGER PRIMARY KEY,          -- Greater than its parent's.
  parent_id INTEGER,               -- The path without its innermost call; NULL if outermost.
  location_id INTEGER NOT NULL     -- Where the innermost function is; a row of location.
);

CREATE TABLE location (  -- A place in the code.
  id INTEGER PRIMARY KEY,          -- From 1.
  function_id INTEGER NOT NULL,    -- A row of stack_function, which may be inlined here.
  file TEXT,                       -- NULL without debug information.
  line INTEGER,                    -- Likewise.
  address INTEGER NOT NULL,        -- In its module's file. A caller's is inside the call.
  inlined_at_id INTEGER            -- The location of the call that the compiler inlined, if it did.
);

CREATE TABLE stack_function (  -- A function on some stack, instrumented or not.
  id INTEGER PRIMARY KEY,          -- From 1.
  name TEXT NOT NULL,              -- Qualified, without parameters. Overloads share a row.
  symbol TEXT,                     -- As the linker knows it.
  file TEXT,                       -- Of its code.
  module TEXT                      -- The path of its program or shared library.
);

CREATE TABLE instruction (  -- The code of the functions that were sampled often.
  function_id INTEGER NOT NULL,    -- A row of stack_function.
  address INTEGER NOT NULL,        -- As in location.
  text TEXT NOT NULL,              -- In Intel's syntax on x86-64.
  file TEXT,                       -- Of the innermost function inlined there.
  line INTEGER                     -- Likewise.
);

-- Memory. The heap's tables have rows only after record --heap.

CREATE TABLE process_usage (  -- What a process used in a stretch of time.
  process_id INTEGER NOT NULL,     -- A row of process.
  ts INTEGER NOT NULL,             -- The stretch's start.
  dur INTEGER NOT NULL,            -- Its length: 20 ms or more.
  rss_bytes INTEGER NOT NULL,      -- Resident at its end.
  minor_faults INTEGER NOT NULL,   -- Page faults that needed no disk.
  major_faults INTEGER NOT NULL,   -- Those that did.
  cpu_dur INTEGER NOT NULL         -- Of all its threads, in the kernel too.
);

CREATE TABLE heap_site (  -- What one call stack allocated in one process.
  process_id INTEGER NOT NULL,     -- A row of process.
  stack_id INTEGER,                -- A row of stack; NULL if unknown.
  allocations INTEGER NOT NULL,    -- How many; each realloc is one.
  bytes INTEGER NOT NULL,          -- Their sizes, as asked for.
  peak_blocks INTEGER NOT NULL,    -- Live at the moment when the process had the most bytes.
  peak_bytes INTEGER NOT NULL,     -- Their sizes.
  live_blocks INTEGER NOT NULL,    -- Live at the capture's end.
  live_bytes INTEGER NOT NULL,     -- Their sizes.
  leaked_blocks INTEGER NOT NULL,  -- Never seen freed: as live_blocks, but in an exported excerpt.
  leaked_bytes INTEGER NOT NULL    -- Their sizes.
);

CREATE TABLE heap_level (  -- A heap's size: the highest and the last of each millisecond.
  process_id INTEGER NOT NULL,     -- A row of process.
  ts INTEGER NOT NULL,             -- When.
  live_blocks INTEGER NOT NULL,    -- Allocated and not yet freed.
  live_bytes INTEGER NOT NULL      -- Their sizes.
);

CREATE TABLE heap_chunk (  -- The storage of every allocation and free, as in the trace.
  process_id INTEGER NOT NULL,     -- A row of process. Its chunks are in order of time.
  ts INTEGER NOT NULL,             -- Of its first event.
  dur INTEGER NOT NULL,            -- From then to its last.
  events INTEGER NOT NULL,         -- How many it has.
  codes BLOB NOT NULL,             -- Each one's kind, row of heap_stack, thread and size.
  times BLOB NOT NULL              -- When each happened, and how old a freed block was.
);

CREATE TABLE heap_stack (  -- A call stack, as heap_chunk numbers it.
  id INTEGER PRIMARY KEY,          -- From 1.
  stack_id INTEGER                 -- A row of stack.
);

-- What the Vulkan layer saw. The page on GPUs explains them.

CREATE TABLE gpu_queue (  -- A queue that finished some work.
  thread_id INTEGER PRIMARY KEY,   -- The row of thread that has its name and its zones.
  device TEXT NOT NULL,            -- As the driver names it.
  clock TEXT NOT NULL              -- 'calibrated', 'estimated', or 'none' if it is not timed.
);

CREATE TABLE gpu_submission (  -- A batch of command buffers.
  id INTEGER PRIMARY KEY,          -- From 1, in order of submit_ts.
  number INTEGER NOT NULL,         -- Within its process; the key of its flow.
  thread_id INTEGER NOT NULL,      -- Who submitted it.
  queue_thread_id INTEGER,         -- A row of gpu_queue; NULL if it never finished.
  frame_id INTEGER,                -- In which it was submitted.
  command_buffers INTEGER,         -- How many primary ones.
  submit_ts INTEGER NOT NULL,      -- When it was handed over.
  queued_dur INTEGER,              -- From then until it began; NULL if it was not timed.
  ts INTEGER,                      -- When it began.
  dur INTEGER                      -- How long it ran.
);

CREATE TABLE gpu_wait (  -- A call that may wait for the GPU or the display.
  name TEXT NOT NULL,              -- The Vulkan function.
  thread_id INTEGER NOT NULL,      -- Who called it.
  frame_id INTEGER,                -- In which.
  ts INTEGER NOT NULL,             -- When.
  dur INTEGER NOT NULL,            -- Its length.
  busy_dur INTEGER NOT NULL        -- The part of it in which a queue was running.
);

CREATE TABLE gpu_frame (  -- A frame of a process that used a GPU.
  frame_id INTEGER PRIMARY KEY,    -- A row of frame.
  cpu_dur INTEGER NOT NULL,        -- Its length without wait_dur.
  wait_dur INTEGER NOT NULL,       -- What its thread spent in gpu_wait.
  gpu_dur INTEGER NOT NULL,        -- How long its submissions ran, whenever that was.
  busy_dur INTEGER NOT NULL,       -- The part of it in which a queue was running.
  bound TEXT NOT NULL              -- What held it up: 'cpu', 'gpu' or 'present'.
);

CREATE TABLE gpu_report (  -- A frame that was captured in depth, or a hang.
  id INTEGER PRIMARY KEY,          -- From 1.
  process_id INTEGER NOT NULL,     -- A row of process.
  kind TEXT NOT NULL,              -- 'frame', 'timeout' or 'device lost'.
  ts INTEGER NOT NULL,             -- When the frame began, the queue stopped or the loss was seen.
  dur INTEGER NOT NULL,            -- The frame's length, or the time without progress so far.
  frame_id INTEGER                 -- NULL if it is in no whole frame.
);

CREATE TABLE gpu_call (  -- A Vulkan call that was made during a captured frame.
  id INTEGER PRIMARY KEY,          -- In the tree's order, parents first.
  report_id INTEGER NOT NULL,      -- A row of gpu_report.
  parent_id INTEGER,               -- The call that began its label or its command buffer.
  depth INTEGER NOT NULL,          -- 0 if it has no parent.
  name TEXT NOT NULL,              -- The Vulkan function.
  parameters TEXT,                 -- As JSON, with what the driver wrote.
  result TEXT,                     -- What it returned.
  tid INTEGER NOT NULL,            -- The caller, as the program knows it.
  ts INTEGER,                      -- When.
  dur INTEGER NOT NULL             -- Its time in the driver.
);

CREATE TABLE gpu_command (  -- What a report's submissions held, whenever it was recorded.
  id INTEGER PRIMARY KEY,          -- In the tree's order, which is that of execution.
  report_id INTEGER NOT NULL,      -- A row of gpu_report.
  parent_id INTEGER,               -- What encloses it.
  depth INTEGER NOT NULL,          -- 0 if it has no parent.
  kind TEXT NOT NULL,              -- 'submit', 'command buffer', 'label' or 'render pass'; or for a
                                   -- command 'draw', 'dispatch', 'barrier', 'state' or 'other'.
  name TEXT NOT NULL,              -- The Vulkan function, or the label.
  parameters TEXT,                 -- Of a command, as JSON.
  cpu_dur INTEGER,                 -- What the driver took to record it.
  ts INTEGER,                      -- When it began on the GPU; NULL if it was not timed.
  dur INTEGER,                     -- How long it ran there.
  pipeline TEXT,                   -- Of a draw or dispatch; a name in gpu_object.
  shaders TEXT,                    -- Each one's stage, entry point, module and hash.
  vertices_in INTEGER,             -- That input assembly read.
  primitives_in INTEGER,           -- That it made of them.
  vertex_invocations INTEGER,      -- Of the vertex shader.
  primitives_to_clip INTEGER,      -- That reached clipping.
  primitives_out INTEGER,          -- That came out of it.
  fragment_invocations INTEGER,    -- Of the fragment shader.
  progress TEXT NOT NULL,          -- 'completed'; in a hang also 'in flight' or 'not begun'.
  remark TEXT                      -- 'redundant', 'mergeable', 'clipped' or 'contents not kept'.
);

CREATE TABLE gpu_binding (  -- State that a command set, for as long as it held.
  command_id INTEGER NOT NULL,     -- A row of gpu_command.
  last_command_id INTEGER NOT NULL,  -- The last row that it held for.
  slot TEXT NOT NULL               -- Such as 'Pipeline graphics' or 'VertexBuffers 0'.
);

CREATE TABLE gpu_object (  -- A pipeline or descriptor set that a report's commands use.
  report_id INTEGER NOT NULL,      -- A row of gpu_report.
  type TEXT NOT NULL,              -- 'pipeline' or 'descriptor set'.
  name TEXT NOT NULL,              -- Its debug name and its handle, as parameters have them.
  shaders TEXT,                    -- As in gpu_command.
  description TEXT                 -- As JSON: a pipeline's create-info, or a set's writes.
);

-- The storage behind zone.

CREATE TABLE frame_chunk (  -- A compact copy of frame, if that has 50,000 rows or more.
  first_id INTEGER PRIMARY KEY,    -- Of its first frame.
  frames BLOB NOT NULL             -- Up to 4,096 of them.
);

CREATE TABLE zone_chunk (  -- What a query needs in order to skip a chunk.
  first_id INTEGER PRIMARY KEY,    -- Of its first zone.
  zone_count INTEGER NOT NULL,     -- Their ids have no holes.
  thread_id INTEGER NOT NULL,      -- Of all its zones.
  first_ts INTEGER NOT NULL,       -- The start of its first zone.
  last_ts INTEGER NOT NULL,        -- The start of its last zone.
  max_dur INTEGER NOT NULL,        -- Of its longest zone.
  function_set BLOB NOT NULL,      -- The functions in it.
  function_peaks BLOB NOT NULL     -- The longest zone of each.
);

CREATE TABLE zone_chunk_data (  -- A chunk's zones.
  first_id INTEGER PRIMARY KEY,    -- A row of zone_chunk.
  unit_ns INTEGER NOT NULL,        -- Of gaps and durs.
  outer_depth INTEGER NOT NULL,    -- How many zones are open as it begins.
  ancestors BLOB NOT NULL,         -- Parents from earlier chunks.
  functions BLOB NOT NULL,         -- Each zone's function.
  exits BLOB NOT NULL,             -- How many zones end before each.
  gaps BLOB NOT NULL,              -- From each start to the next.
  durs BLOB NOT NULL               -- Each zone's length.
);

CREATE TABLE zone_late_end (  -- A zone that was still open when its chunk was written.
  zone_id INTEGER PRIMARY KEY,     -- A row of zone.
  dur INTEGER NOT NULL,            -- As in zone.
  self_dur INTEGER NOT NULL,       -- As in zone.
  unfinished INTEGER NOT NULL,     -- As in zone.
  function_id INTEGER NOT NULL     -- As in zone.
);

-- The summaries from which a timeline is drawn at any zoom.

CREATE TABLE track (  -- A row of the timeline.
  id INTEGER PRIMARY KEY,          -- From 1.
  kind TEXT NOT NULL,              -- The table that it shows, or 'lock_wait' or 'lock_hold'.
  process_id INTEGER,              -- If it belongs to a whole process.
  thread_id INTEGER,               -- If it belongs to a thread.
  name TEXT,                       -- Of a counter, of spans or of marked frames.
  ts INTEGER NOT NULL,             -- The start of its first item.
  dur INTEGER NOT NULL,            -- From then to the last end.
  items INTEGER NOT NULL,          -- How many zones or events it has.
  lanes INTEGER NOT NULL,          -- How many of them lie on top of each other, at most.
  node_id INTEGER NOT NULL         -- The row of track_node that covers it all.
);

CREATE TABLE track_node (  -- A stretch of a track.
  id INTEGER PRIMARY KEY,          -- Greater than those of the nodes below it.
  shift INTEGER NOT NULL,          -- Its buckets are 2 to this power nanoseconds wide.
  over_chunks INTEGER NOT NULL,    -- 1 if its children are rows of zone_chunk, and not nodes.
  children BLOB NOT NULL,          -- The id and extent of each.
  spans BLOB NOT NULL              -- Its items, merged by bucket.
);

CREATE TABLE zone_chunk_summary (  -- The same for a chunk, if it is large.
  first_id INTEGER PRIMARY KEY,    -- A row of zone_chunk.
  shift INTEGER NOT NULL,          -- As in track_node.
  spans BLOB NOT NULL              -- As in track_node.
);
