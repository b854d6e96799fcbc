"""The time to import and to answer, on large captures of three shapes."""

import csv
from dataclasses import dataclass
from pathlib import Path

from bench.builds import Variant
from bench.process import Command, Run, run, run_on_all_cores
from bench.subject import Subject
from bench.table import Row, megabytes

BOX2D_STEPS = 3100  # A little over 100 million zones.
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


@dataclass(frozen=True)
class Capture:
    label: str
    database: Path
    zones: int
    imported: Run

    def import_row(self, is_linear: bool = True) -> Row:
        peak_bytes = self.imported.max_resident_bytes
        figures = (
            f"{self.imported.wall_s:.1f} s ({self.zones / self.imported.wall_s / 1e6:.1f} M/s), "
            f"{megabytes(peak_bytes)}, {self.database.stat().st_size / self.zones:.2f} B a zone"
        )
        met = peak_bytes <= MAX_IMPORT_BYTES and is_linear
        return Row(f"{self.label}: import", figures, {}, "≤ 256 MB, linear", met)


def _query(subject: Subject, database: Path, sql: str) -> str:
    output = run([subject.toolchain.hookline, "query", database, sql, "--format", "csv"]).stdout
    return list(csv.reader(output.splitlines()))[1][0]


def _capture(subject: Subject, what: str, frame: str, command: Command) -> Capture:
    hookline, trace = subject.toolchain.hookline, subject.scratch / f"{what}.hlt"
    database = trace.with_suffix(".db")
    run([hookline, "record", "-o", trace, "--enable", "*", "--frame", frame, "--", *command])
    imported = min((run([hookline, "import", trace]) for _ in range(2)), key=lambda r: r.wall_s)
    zones = int(_query(subject, database, "SELECT zones FROM capture"))
    return Capture(f"{zones / 1e6:,.0f} M zones, {what}", database, zones, imported)


def _answer_rows(subject: Subject, capture: Capture) -> list[Row]:
    file = capture.database
    busiest = _query(subject, file, "SELECT name FROM function_stats ORDER BY calls DESC")
    # Far below the slowest frame, or stalls could leave `check` unable to judge.
    tenth = "(SELECT max(id) / 10 FROM frame)"
    p90 = _query(subject, file, f"SELECT dur FROM frame ORDER BY dur DESC LIMIT 1 OFFSET {tenth}")
    one_frame = """SELECT z.* FROM frame f JOIN zone z ON z.thread_id = f.thread_id
        AND z.ts >= f.ts AND z.ts < f.ts + f.dur WHERE f.id = 1234"""
    slowest = f"SELECT * FROM zone WHERE name = '{busiest}' ORDER BY dur DESC LIMIT 100"
    questions: list[tuple[str, Command, int | None]] = [
        ("report", ["report", file], 100),
        ("check, failing", ["check", file, "--max", f"{p90}ns"], 100),
        ("one frame's zones", ["query", file, f"SELECT count(*), max(dur) FROM ({one_frame})"], 10),
        ("the busiest function's 100 slowest calls", ["query", file, slowest], 200),
        ("why", ["why", file], 1000),
        ("top-down profile", ["profile", file, "--by", "top-down"], None),
        ("diff with itself", ["diff", file, file], None),
    ]
    rows = [capture.import_row()]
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
        program = subject.build(Variant.HOOKLINE_ALL).executable
        large, huge = (
            _capture(subject, f"{steps} frames", "b2World::Step", [program, str(steps)])
            for steps in (BOX2D_STEPS, 10 * BOX2D_STEPS)
        )
        slowdown = (huge.imported.wall_s / huge.zones) / (large.imported.wall_s / large.zones)
        return [
            *_answer_rows(subject, large),
            huge.import_row(slowdown <= MAX_SLOWDOWN_AT_TEN_TIMES),
        ]
    if subject.workload.name == "leaf":
        flag = subject.toolchain.hookline_flag("clang")
        server = subject.toolchain.compile_probe("requests.c", subject.scratch / "requests", flag)
        return [
            *_answer_rows(subject, _capture(subject, "1 M requests", "Serve", [server])),
            *_answer_rows(
                subject, _capture(subject, "100k functions", "Tick", [_wide_program(subject)])
            ),
        ]
    return []
