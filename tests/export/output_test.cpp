#include <filesystem>
#include <set>

#include "export_test.h"

namespace hookline::testing {
namespace {

namespace fs = std::filesystem;

class ExportOutput : public ExportTest {
 protected:
  ExportOutput() { RecordGame(); }

  std::string Refusal(const std::string& input, const std::string& output) const {
    const Outcome outcome = Hookline({"export", input, "--to", "csv", "-o", output});
    EXPECT_EQ(outcome.status, 2) << output;
    return outcome.err;
  }
};

TEST_F(ExportOutput, GoesToAFileAPipeALinkOrThroughGzip) {
  const std::string csv = Export(" CSV");
  const auto export_to = [&](const std::string& output) {
    return Hookline({"export", "run.hlt", "--to", "csv", "-o", output}).out;
  };
  EXPECT_EQ(export_to("-"), csv);
  export_to("out.gz");
  EXPECT_EQ(RunCommand({"gzip", "-dc", trace_.dir() / "out.gz"}).out, csv);
  fs::create_symlink(trace_.dir().Write("target", "old"), trace_.dir() / "link");
  export_to("link");
  EXPECT_EQ(ReadWholeFile(trace_.dir() / "target"), csv);

  Lines({"mkfifo", "pipe"});
  Child reader({"cat", "pipe"}, trace_.dir().path());
  export_to("pipe");
  ASSERT_TRUE(fs::is_fifo(trace_.dir() / "pipe"));
  EXPECT_EQ(reader.Wait().out, csv);
}

TEST_F(ExportOutput, NeverReplacesTheInputOrAnotherCapture) {
  const std::string json = Export("perfetto");
  Hookline({"import", "run.hlt"});
  fs::create_symlink("run.hlt", trace_.dir() / "soft");
  fs::create_hard_link(trace_.dir() / "run.hlt", trace_.dir() / "hard");
  for (const char* output : {"run.hlt", "./run.hlt", "soft", "hard"}) {
    EXPECT_THAT(Refusal("run.hlt", output), HasSubstr("which is the input"));
  }
  EXPECT_THAT(Refusal("out", "out"), HasSubstr("which is the input"));
  EXPECT_THAT(Refusal("run.db", "run.hlt"), HasSubstr("which is a capture"));
  EXPECT_THAT(Refusal("run.hlt", "run.db"), HasSubstr("which is a capture"));
  EXPECT_EQ(Export("perfetto"), json);
}

TEST_F(ExportOutput, AFailureLeavesTheOldFile) {
  const std::string before = Export("folded");
  const auto listing = [&] {
    return std::set<fs::path>(fs::directory_iterator(trace_.dir().path()), {});
  };
  const std::set files = listing();
  EXPECT_THAT(Hookline({"export", "run.hlt", "--to", "csv", "-o", "out", "--frame-id", "9"}).err,
              HasSubstr("there is no frame 9"));
  // The limit on a file's size, in blocks of 512 bytes, stands in for a full disk.
  const Outcome full = RunCommand(
      {"sh", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" export run.hlt --to perfetto -o out",
       HOOKLINE_BUILD_DIR "/bin/hookline"},
      trace_.dir().path());
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("cannot write out: File too large"));
  EXPECT_EQ(ReadWholeFile(trace_.dir() / "out"), before);
  EXPECT_EQ(listing(), files);
}

TEST_F(ExportOutput, MistakesGetTheirCause) {
  EXPECT_THAT(Refusal("run.hlt", "."), HasSubstr("is a folder"));
  EXPECT_THAT(Refusal("run.hlt", "no/such"), HasSubstr("no/such: No such file"));
  EXPECT_THAT(Hookline({"export", "run.hlt", "--to", "xml", "-o", "x"}).err,
              HasSubstr("'xml' is not a format; choose perfetto"));
  EXPECT_THAT(Hookline({"export", "run.hlt", "-o", "x"}).err, HasSubstr("--to"));
  EXPECT_THAT(Hookline({"export", "run.hlt", "--to", "csv"}).err, HasSubstr("-o -"));
}

}  // namespace
}  // namespace hookline::testing
