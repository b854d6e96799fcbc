#include <chrono>
#include <thread>

#include "view_test.h"

namespace hookline::testing {
namespace {

class ViewCommandTest : public ViewTest {
 protected:
  ViewCommandTest() {
    trace_.Block(1, "1000 tick{ 1200 draw{ 1500 } 1600 }");
    trace_.End();
  }
};

TEST_F(ViewCommandTest, ServesATraceUntilInterrupted) {
  const std::string url = StartView({dir() / "run.hlt"});
  HttpClient client(url);
  EXPECT_EQ(ConfigIn(client.Get("").body), R"({"title":"run.hlt","url":"capture.db"})");
  EXPECT_THAT(NamesIn(client.Get("capture.db").body), ElementsAre("draw", "tick"));
  EXPECT_EQ(StopView().out, url + "\n");
}

TEST_F(ViewCommandTest, ServesASecondCaptureAsItIs) {
  const std::string other = HOOKLINE_SOURCE_DIR "/tests/fixtures/format-4.db";
  ASSERT_EQ(Hookline({"import", "run.hlt", "--plain"}).status, 0);
  HttpClient client(StartView({"run.db", other}));
  EXPECT_THAT(ConfigIn(client.Get("").body),
              HasSubstr(R"("other":{"title":"format-4.db","url":"other.db"})"));
  EXPECT_EQ(client.Get("capture.db").body, ReadWholeFile(dir() / "run.db"));
  EXPECT_EQ(client.Get("other.db").body, ReadWholeFile(other));
  StopView();
}

TEST_F(ViewCommandTest, ServesAnImportThatHasNoName) {
  dir().Write("run.hlt.db", "the user's own");
  environment_ = {"HOME=", "XDG_CACHE_HOME="};
  HttpClient client(StartView({"run.hlt", "--frame", "draw"}));
  const std::string fetched = dir().Write("fetched.db", client.Get("capture.db").body);
  EXPECT_THAT(Select(db::Database::Open(fetched), "SELECT name FROM frame"), ElementsAre("draw"));
  StopView();
}

TEST_F(ViewCommandTest, TheBrowserGetsTheTokenThroughAPrivateFile) {
  dir().Write("browser.sh", R"((echo "$@"; stat -c %a "${2%/*}"; cat "$2") > new; mv new seen)");
  environment_ = {"DISPLAY=none", "BROWSER=no-such-browser:sh browser.sh --new-tab"};
  const std::string url = StartView({"run.hlt"});
  while (!std::filesystem::exists(dir() / "seen")) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const std::string seen = ReadWholeFile(dir() / "seen");
  EXPECT_THAT(seen, ::testing::ContainsRegex("^--new-tab /[^ \n]*/open.html\n700\n"));
  EXPECT_THAT(seen, HasSubstr("content=\"0;url=" + url));
  StopView();
}

TEST_F(ViewCommandTest, GoesOnWithoutABrowser) {
  environment_ = {"DISPLAY=none", "BROWSER=no-such-browser"};
  EXPECT_EQ(HttpClient(StartView({"run.hlt"})).Get("").status, 200);
  EXPECT_THAT(StopView().err, HasSubstr("cannot start no-such-browser"));
  StartView({"run.hlt", "--no-browser"});
  EXPECT_THAT(StopView().err, Not(HasSubstr("no-such-browser")));
}

TEST_F(ViewCommandTest, NamesWhatIsWrong) {
  dir().Write("notes.txt", "hello");
  for (const auto& [arguments, message] : std::vector<std::pair<Words, std::string>>{
           {{"view"}, "view takes"},
           {{"view", "run.hlt", "--pid", "x"}, "either FILE or --pid"},
           {{"view", "run.hlt", "--budget", "5%"}, "--budget needs --pid"},
           {{"view", "run.hlt", "--sample-rate", "100"}, "--sample-rate needs --pid"},
           {{"view", "run.hlt", "--usage", "on"}, "--usage needs --pid"},
           {{"view", "notes.txt"}, "neither a Hookline trace"},
           {{"view", "run.hlt", "run.hlt", "run.hlt"}, "or two to compare"},
           {{"view", "run.hlt", "--port", "65536"}, "not a port"}}) {
    const Outcome outcome = Hookline(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace hookline::testing
