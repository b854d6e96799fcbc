#include <sys/stat.h>

#include <nlohmann/json.hpp>
#include <random>

#include "hookline/viewer/html_export.h"
#include "view_test.h"

namespace hookline::testing {
namespace {

class HtmlTest : public ViewTest {
 protected:
  std::string Export(Words options = {}) {
    options.insert(options.begin(), {"export", "run.hlt", "--to", "html", "-o", "run.html"});
    const Outcome outcome = Hookline(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    told_ = outcome.err;
    return ReadWholeFile(dir() / "run.html");
  }

  // Each element, decoded by another program.
  [[nodiscard]] Words DataIn(const std::string& html) const {
    constexpr std::string_view kStart =
        R"(<script type="application/octet-stream" class="hookline-data">)";
    Words pieces;
    for (size_t at = 0; (at = html.find(kStart, at)) != std::string::npos; ++at) {
      const std::string file = dir().Write("piece", Between(html.substr(at), kStart, "</script>"));
      const Outcome decoded = RunCommand({"base64", "--decode", file});
      EXPECT_EQ(decoded.status, 0);
      pieces.push_back(decoded.out);
    }
    return pieces;
  }

  void DefineIn(const std::string& name, const std::string& file) {
    trace_.Write(format::Functions{{{.id = trace_.Declare(name), .name = name, .file = file}}});
  }

  std::string told_;
};

TEST_F(HtmlTest, HoldsTheWholeDatabaseInPieces) {
  trace_.Block(1, "1000 tick{ 2000 }");
  std::mt19937 random(1);
  for (int i = 0; i < 4000; ++i) {
    std::string text(1000, ' ');
    for (char& letter : text) letter = static_cast<char>(random());
    trace_.Write(format::Notes{{{.track = 1, .ts_ns = 1500, .text = text}}});
  }
  trace_.End();
  const std::string html = Export();
  EXPECT_EQ(ConfigIn(html), R"({"embedded":true,"title":"run.hlt"})");
  EXPECT_TRUE(html.starts_with("<p>before</p><script") && html.ends_with("</script><p>after</p>"));
  const Words pieces = DataIn(html);
  ASSERT_EQ(pieces.size(), 2);
  EXPECT_EQ(pieces[0].size(), 3 << 20);
  EXPECT_TRUE(pieces[0] + pieces[1] == ReadWholeFile(dir() / "run.hlt.db"));
}

TEST_F(HtmlTest, AScopeLeavesNoTraceOfTheRest) {
  trace_.Block(1, "1000 tick{ 1100 secret_function{ 1200 } 2000 } tick{ 2100 draw{ 2200 } 3000 }");
  trace_.Write(format::Notes{{{.track = 1, .ts_ns = 1500, .text = "secret message"}}});
  trace_.End();
  const std::string database = DataIn(Export({"--last", "1"})).at(0);
  EXPECT_THAT(NamesIn(database), ElementsAre("draw", "tick"));
  EXPECT_EQ(database.find("secret"), std::string::npos);
  EXPECT_TRUE(std::filesystem::is_empty(prefix_ / "tmp"));
}

TEST_F(HtmlTest, IncludesOnlySourceFilesAndOnlyWhenAsked) {
  const std::string text = "// </script><!-- \xff\nvoid tick() {}\n";
  const std::string source = dir().Write("game.cpp", text);
  DefineIn("tick", source);
  DefineIn("uncalled", dir().Write("uncalled.cpp", "void uncalled();"));
  DefineIn("key", dir().Write("id_rsa", "secret"));
  std::filesystem::create_symlink("id_rsa", dir() / "link.cpp");
  DefineIn("link", dir() / "link.cpp");
  ASSERT_EQ(mkfifo((dir() / "pipe.cpp").c_str(), 0600), 0);
  DefineIn("pipe", dir() / "pipe.cpp");
  DefineIn("binary", dir().Write("binary.c", std::string(5, '\0')));
  DefineIn("huge", dir().Write("huge.c", std::string(2'000'001, ' ')));
  trace_.Block(1, "1000 tick{ key{ } link{ } pipe{ } binary{ } huge{ } gone{ } 2000 }");
  trace_.End();

  EXPECT_THAT(ConfigIn(Export()), Not(HasSubstr("sources")));
  EXPECT_EQ(nlohmann::json::parse(ConfigIn(Export({"--source"})))["sources"],
            nlohmann::json({{source, "// </script><!-- \xef\xbf\xbd\nvoid tick() {}\n"}}));
  EXPECT_THAT(told_, HasSubstr("included " + source));
  EXPECT_THAT(told_, HasSubstr("id_rsa (not a C or C++ source file)"));
  EXPECT_THAT(told_, HasSubstr("huge.c (over 2 MB)"));
  EXPECT_THAT(Hookline({"export", "run.hlt", "--to", "csv", "-o", "-", "--source"}).err,
              HasSubstr("only for --to html"));
}

TEST_F(HtmlTest, RefusesWhatNoBrowserOpensAndKeepsTheOldFile) {
  trace_.Block(1, "1000 tick{ 2000 }");
  const std::string trace = trace_.End();
  const std::string output = dir().Write("run.html", "old");
  viewer::HtmlOptions options = {.page = prefix_ / "share/hookline/viewer.html",
                                 .most_bytes = 1000};
  const auto write = [&] { viewer::ExportHtml(db::Database::Open(trace), options, output); };
  EXPECT_THAT(ErrorOf(write), HasSubstr("--last N or --slowest N"));
  options.scope.last_frames = 1;
  EXPECT_THAT(ErrorOf(write), HasSubstr("that part of"));
  EXPECT_EQ(ReadWholeFile(output), "old");
  EXPECT_THAT(Hookline({"export", "run.hlt", "--to", "html", "--last", "1", "-o", "run.hlt"}).err,
              HasSubstr("which is the input"));
}

TEST_F(HtmlTest, AnExportThatIsCancelledLeavesNothing) {
  trace_.Block(1, "1000 tick{ 2000 }");
  const std::string trace = trace_.End();
  const viewer::HtmlOptions options = {.page = prefix_ / "share/hookline/viewer.html",
                                       .progress = [](double) { Fail("cancelled"); }};
  EXPECT_EQ(ErrorOf([&] {
              viewer::ExportHtml(db::Database::Open(trace), options, prefix_ / "tmp/run.html");
            }),
            "cancelled");
  EXPECT_TRUE(std::filesystem::is_empty(prefix_ / "tmp"));
}

}  // namespace
}  // namespace hookline::testing
