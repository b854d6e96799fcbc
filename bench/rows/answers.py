"""The time to import and to answer, on large captures of three shapes."""

from pathlib import Path

from bench.captures import BOX2D_STEPS, Capture, query, record, record_box2d, record_requests
from bench.process import Command, run, run_on_all_cores
from bench.subject import Subject
from bench.table import Row, megabytes

MAX_IMPORT_BYTES = 256e6
MAX_SLOWDOWN_AT_TEN_TIMES = 1.2
FUNCTIONS = 100_000
FUNCTIONS_PER_FILE = 5_000

WIDE_MAIN = """
#include <hookline.h>
HOOKLINE_ALWAYS void Tick(int frame) {
  static void (*const* const parts[])(void) = {%s};
  for (int i = 0; i < (frame %% 100 == 50 ? 3 : 1); ++i) {
    for (void (*const* each)(void) = parts[frame %% %d]; *each; ++each) (*each)();
  }
}
int main(void) { for (int frame = 0; frame < 5000; ++frame) Tick(frame); }
"""


def _import_row(capture: Capture, is_linear: bool = True) -> Row:
    wall_s, peak_bytes = capture.imported.wall_s, capture.imported.max_resident_bytes
    figures = (
        f"{wall_s:.1f} s ({capture.zones / wall_s / 1e6:.1f} M/s), {megabytes(peak_bytes)}, "
        f"{capture.database.stat().st_size / capture.zones:.2f} B a zone"
    )
    met = peak_bytes <= MAX_IMPORT_BYTES and is_linear
    return Row(f"{capture.label}: import", figures, {}, "≤ 256 MB, linear", met)


def _answer_rows(subject: Subject, capture: Capture) -> list[Row]:
    file = capture.database
    busiest = query(subject, file, "SELECT name FROM function_stats ORDER BY calls DESC")
    # Well below the slowest frame, or stalls and overhead could leave `check` unable to judge.
    tenth = "(SELECT max(id) / 10 FROM frame)"
    p90 = f"(SELECT dur FROM frame ORDER BY dur DESC LIMIT 1 OFFSET {tenth})"
    limit = query(subject, file, f"SELECT min({p90}, max(dur - overhead_dur) * 9 / 10) FROM frame")
    one_frame = """SELECT z.* FROM frame f JOIN zone z ON z.thread_id = f.thread_id
        AND z.ts >= f.ts AND z.ts < f.ts + f.dur WHERE f.id = 1234"""
    slowest = f"SELECT * FROM zone WHERE name = '{busiest}' ORDER BY dur DESC LIMIT 100"
    questions: list[tuple[str, Command, int | None]] = [
        ("report", ["report", file], 100),
        ("check, failing", ["check", file, "--max", f"{limit}ns"], 100),
        ("one frame's zones", ["query", file, f"SELECT count(*), max(dur) FROM ({one_frame})"], 10),
        ("the busiest function's 100 slowest calls", ["query", file, slowest], 200),
        ("why", ["why", file], 1000),
        ("top-down profile", ["profile", file, "--by", "top-down"], None),
        ("diff with itself", ["diff", file, file], None),
    ]
    rows = [_import_row(capture)]
    for name, words, max_ms in questions:
        command: Command = [subject.toolchain.hookline, *words]
        statuses = (1,) if words[0] == "check" else (0,)
        times_s = sorted(run(command, statuses=statuses).wall_s for _ in range(subject.rounds))
        median_ms = 1e3 * times_s[len(times_s) // 2]
        target, met = (f"≤ {max_ms} ms", median_ms <= max_ms) if max_ms else ("", None)
        rows.append(Row(f"{capture.label}: {name}", f"{median_ms:,.1f} ms", {}, target, met))
    return rows


def _wide_program(subject: Subject) -> Path:
    parts = [f"part{part}" for part in range(FUNCTIONS // FUNCTIONS_PER_FILE)]
    sources = {}
    for part in parts:
        names = [f"{part}_f{i}" for i in range(FUNCTIONS_PER_FILE)]
        sources[part] = "".join(f"void {name}(void) {{}}\n" for name in names)
        sources[part] += f"void (*const {part}[])(void) = {{{', '.join(names)}, 0}};\n"
    sources["tick"] = "".join(f"extern void (*const {part}[])(void);\n" for part in parts)
    sources["tick"] += WIDE_MAIN % (", ".join(parts), len(parts))
    toolchain, folder = subject.toolchain, subject.scratch
    clang = [toolchain.compiler("clang"), toolchain.hookline_flag("clang", "--all-functions")]
    for name, text in sources.items():
        (folder / f"{name}.c").write_text(text)
    run_on_all_cores([*clang, "-c", folder / f"{n}.c", "-o", folder / f"{n}.o"] for n in sources)
    run([*clang, "-fuse-ld=lld", *(folder / f"{n}.o" for n in sources), "-o", folder / "calls"])
    return folder / "calls"


def measure(subject: Subject) -> list[Row]:
    if subject.workload.name == "box2d":
        large, huge = (record_box2d(subject, n * BOX2D_STEPS) for n in (1, 11))
        slowdown = (huge.imported.wall_s / huge.zones) / (large.imported.wall_s / large.zones)
        return [
            *_answer_rows(subject, large),
            _import_row(huge, slowdown <= MAX_SLOWDOWN_AT_TEN_TIMES),
        ]
    if subject.workload.name == "leaf":
        return [
            *_answer_rows(subject, record_requests(subject, threads=64, extra_calls=0)),
            *_answer_rows(
                subject, record(subject, "100k functions", "Tick", [_wide_program(subject)])
            ),
        ]
    return []
