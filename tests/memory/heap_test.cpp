#include <csignal>
#include <sstream>

#include "hookline/db/excerpt.h"
#include "hookline/db/views.h"
#include "hookline/support/text.h"
#include "memory_test.h"

namespace hookline::testing {
namespace {

using ::testing::ContainsRegex;

class Heap : public MemoryTest {
 protected:
  static Words Recording(const Words& command, const Words& options = {}) {
    return Hookline(Words{"record", "--heap"} + options + Words{"--"} + command);
  }

  // The first cells of each row, parted by spaces and "; ".
  [[nodiscard]] std::string View(const Words& options, int cells) const {
    std::istringstream lines(
        Check(Hookline(Words{"profile", "run.hlt", "--format", "csv"} + options)));
    std::string rows;
    std::string line;
    for (std::getline(lines, line); std::getline(lines, line);) {
      std::istringstream row(line);
      std::string cell;
      for (int i = 0; i < cells && std::getline(row, cell, ','); ++i) {
        rows.append(i > 0 ? " " : rows.empty() ? "" : "; ").append(Trim(cell));
      }
    }
    return rows;
  }

  // Allocations, bytes and leaked bytes of the stacks through a function, by process.
  [[nodiscard]] std::string Through(const std::string& name) const {
    return Query(WithPaths(fmt::format(R"(
      SELECT sum(allocations), sum(bytes), sum(leaked_bytes) FROM heap_site JOIN path USING (stack_id)
      WHERE names || '>' GLOB '*>{}>*' GROUP BY process_id)",
                                       name)));
  }

  [[nodiscard]] std::string Pprof(const std::string& type) const {
    return Check({"env", "-u", "GOROOT", "/usr/bin/go", "tool", "pprof", "-top", "-lines",
                  "-nodefraction=0", "-unit=B", "-sample_index=" + type, "out"});
  }
};

constexpr const char* kProgram = HOOKLINE_HEAP_PROGRAM;

TEST_F(Heap, CountsEveryFormAndChangesNothing) {
  EXPECT_EQ(Check(Recording({kProgram, "forms"})), Check({kProgram, "forms"}));
  EXPECT_EQ(View({"--by", "heap-leaks", "--function", "use_*"}, 3),
            "300000 1 use_realloc; 16000 1 use_aligned_forms; 8000 1 use_aligned_forms; "
            "4000 1 use_aligned_forms; 2048 1 use_aligned_forms; 1000 1 use_aligned_forms; "
            "128 1 use_aligned_new; 40 1 use_reallocarray; 20 1 use_calloc; 7 1 use_nothrow_new; "
            "6 1 use_new; 5 1 use_strdup; 1 1 use_malloc");
  EXPECT_EQ(View({"--by", "heap", "--function", "use_vector"}, 5), "1 9 0 0 use_vector");
  EXPECT_EQ(Through("use_realloc"), "2 300003 300000");
  EXPECT_EQ(Through("realloc_to_nothing"), "1 11 0");
  // A block that could not be resized is still there.
  EXPECT_THAT(View({"--by", "heap-leaks", "--function", "fail_to_allocate"}, 3),
              HasSubstr("12 1 fail_to_allocate"));
  EXPECT_EQ(Through("before_main"), "1 14 14");
  EXPECT_EQ(Through("after_exit"), "1 15 15");
  EXPECT_EQ(Losses(), "");
}

TEST_F(Heap, UnwindsAnyFrameAndNamesUnloadedCode) {
  // The second takes the first one's place, and has another size of frame at the same address.
  constexpr std::string_view kPlugin = R"(
    #include <stdlib.h>
    void* volatile kept;
    void NAME(void) { volatile char room[ROOM]; room[0] = 0; kept = malloc(19); })";
  Gcc("p.c", kPlugin, {"-shared", "-fPIC", "-DNAME=first_plugin", "-DROOM=32", "-o", "first.so"});
  Gcc("p.c", kPlugin, {"-shared", "-fPIC", "-DNAME=other_plugin", "-DROOM=96", "-o", "other.so"});
  Check(Recording({kProgram, "stacks"}));
  EXPECT_EQ(Query(WithPaths(R"(
              SELECT replace(names, '>run_plugin', '') FROM heap_site JOIN path USING (stack_id)
              WHERE names GLOB '*innermost' OR names GLOB '*_plugin' ORDER BY 1)")),
            "main>first_plugin; main>in_handler>innermost; main>other_plugin; "
            "main>with_alloca>innermost; main>with_huge_frame>with_alloca>innermost");
  EXPECT_EQ(Query(WithPaths(R"(
              SELECT substr(names, 1, 18), length(names) / 8 FROM heap_site JOIN path USING (stack_id)
              WHERE names GLOB '*recurse')")),
            ">(unknown)>recurse 256");
}

TEST_F(Heap, GivesPeakLiveLeaksAndFramesForAnyScope) {
  Check(Recording({kProgram, "frames"}));
  // The largest site of all had nothing at the moment of the peak.
  EXPECT_EQ(View({"--by", "heap-peak", "--function", "main"}, 3),
            "4000000 10 rising; 2000000 1 at_the_top");
  EXPECT_EQ(View({"--by", "heap-leaks", "--function", "main"}, 3),
            "400000 1 rising; 500 10 leak_in_frame");
  EXPECT_EQ(View({"--by", "heap-frames", "--top", "3"}, 3), "11 1050 10; 10 950 9; 9 850 8");
  EXPECT_EQ(View({"--by", "heap", "--frame-id", "3-4"}, 6),
            "7 700 100 0 3.5 per_frame; 2 100 100 100 1 leak_in_frame");
  EXPECT_EQ(View({"--by", "heap-live", "--frame-id", "3", "--function", "main"}, 3),
            "2800000 7 rising; 150 3 leak_in_frame");
  EXPECT_THAT(View({"--by", "top-down", "--samples", "heap-peak", "--function", "main"}, 5),
              ContainsRegex("6000000 0 0 main; [0-9.]+ 4000000 4000000 1 rising"));
  EXPECT_EQ(Query("SELECT max(live_bytes) = (SELECT sum(peak_bytes) FROM heap_site), "
                  "(SELECT count(*) FROM track WHERE kind = 'heap_level') FROM heap_level"),
            "1 1");

  Check(Hookline({"export", "run.hlt", "--to", "pprof", "--samples", "heap", "-o", "out"}));
  EXPECT_THAT(Pprof("alloc_objects"), ContainsRegex(" 55B[^\n]* per_frame [^\n]*heap.cpp:[1-9]"));
  EXPECT_THAT(Pprof("alloc_space"), ContainsRegex(" 5000000B[^\n]* early_bulk "));
  EXPECT_THAT(Pprof("inuse_objects"), ContainsRegex(" 10B[^\n]* leak_in_frame "));
  EXPECT_THAT(Pprof("inuse_space"), ContainsRegex(" 400000B[^\n]* rising "));
}

TEST_F(Heap, AnExcerptAnswersAsItsSourceDoes) {
  Check(Recording({kProgram, "frames"}));
  const db::Database whole = db::Database::Open(dir_ / "run.hlt");
  const db::Scope scope = {.frame_ids = {{3, 4}}};
  const db::Database part = db::Excerpt(whole, scope);
  const auto rows = [&](const db::Database& database, const char* view) {
    std::vector<std::vector<db::Value>> all(1);
    for (db::Table table = db::View(database, {view, scope}); table.next(all.back());) {
      all.emplace_back();
    }
    return all;
  };
  for (const char* view : {"heap", "heap-peak", "heap-live", "heap-leaks", "heap-frames"}) {
    EXPECT_GT(rows(part, view).size(), 1) << view;
    EXPECT_TRUE(rows(part, view) == rows(whole, view)) << view;
  }
}

TEST_F(Heap, FlightRecorderKeepsWhatWasLiveBeforeIt) {
  Check(Recording({kProgram, "frames"}, {"--keep-last", "2"}));
  EXPECT_EQ(View({"--by", "heap-live", "--function", "main"}, 3),
            "400000 1 rising; 500 10 leak_in_frame");
  EXPECT_EQ(View({"--by", "heap-frames", "--last", "2"}, 2), "11 1050; 10 950");
  EXPECT_EQ(Through("rising"), "0 0 400000");
}

TEST_F(Heap, OrdersThreadsAndSurvivesSigkill) {
  EXPECT_EQ(Run(Recording({kProgram, "threads"})).status, 128 + SIGKILL);
  EXPECT_EQ(Through("produce"), "20000 480000 0");
  EXPECT_EQ(Through("consume"), "20000 480000 0");
}

TEST_F(Heap, EachProcessHasItsOwn) {
  Check(Recording({kProgram, "processes"}));
  EXPECT_EQ(Through("in_child"), "1 18 18; 1 18 18");
  EXPECT_EQ(Through("rising"), "10 4000000 4000000");
  EXPECT_EQ(Through("before_main"), "1 14 14; 1 14 14");  // The parent, and the child after exec.
}

// It says when it has served `before_main`.
constexpr std::string_view kOwnAllocator = R"(
  #include <errno.h>
  #include <string.h>
  #include <unistd.h>
  void* __libc_malloc(size_t);
  void* malloc(size_t bytes) {
    if (bytes == 14 && strcmp(program_invocation_short_name, "hookline")) write(1, "used\n", 5);
    return __libc_malloc(bytes);
  }
  void* _Znwm(size_t bytes) { return __libc_malloc(bytes); }
  int main(void) {})";

TEST_F(Heap, UsesAPreloadedAllocatorAndSaysWhatItCannotReach) {
  Gcc("own.c", kOwnAllocator, {"-w", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", "own.so"});
  const Outcome preloaded =
      Run(Words{"env", "LD_PRELOAD=./own.so"} + Recording({kProgram, "none"}));
  EXPECT_THAT(preloaded.out, HasSubstr("used\n"));
  EXPECT_THAT(preloaded.err, HasSubstr("lacks what comes from operator new"));
  EXPECT_EQ(Through("before_main"), "1 14 14");

  Gcc("own.c", kOwnAllocator, {"-w", "-D_GNU_SOURCE", "-o", "own"});
  EXPECT_THAT(Run(Recording({"./own"})).err,
              HasSubstr("heap of own is not recorded: it has its own"));
  EXPECT_THAT(Run(Hookline({"profile", "run.hlt", "--by", "heap"})).err, HasSubstr("has no heap"));
  Gcc("empty.c", "int main(void) {}", {"-fsanitize=address", "-o", "checked"});
  Check(Recording({"./checked"}));
  Gcc("empty.c", "int main(void) {}", {"-static", "-o", "static"});
  EXPECT_THAT(Run(Recording({"./static"})).err, HasSubstr("linked statically"));
  const Child running({"cat"}, dir_.path());
  EXPECT_THAT(Run(Hookline({"record", "--heap", "--pid", std::to_string(running.pid())})).err,
              HasSubstr("only from a program's start"));
}

}  // namespace
}  // namespace hookline::testing
