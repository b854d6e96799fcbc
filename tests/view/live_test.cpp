#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "hookline/db/temporary.h"
#include "hookline/recorder/attachment.h"
#include "hookline/support/text.h"
#include "view_test.h"

namespace hookline::testing {
namespace {

using Json = nlohmann::json;

// A frame for each line of input. With MANY it has thousands of functions that are never called.
constexpr std::string_view kProgram = R"(
  #include <hookline.h>
  #include <stdio.h>
  struct Vec {};
  HOOKLINE_ALWAYS void operator*(Vec, Vec) {}
  HOOKLINE_ALWAYS void operator*=(Vec, Vec) {}
  HOOKLINE_GROUP("a*") void Draw() { HOOKLINE_ZONE("load: level"); }
  HOOKLINE_GROUP("audio") void Mix() {}
  HOOKLINE_ALWAYS void Tick() { Vec() * Vec(); Vec() *= Vec(); Draw(); Mix(); }
  #ifdef MANY
  template <int> HOOKLINE_ALWAYS void Unused() {}
  template <class, int... N> struct All { static constexpr void (*unused[])() = {Unused<N>...}; };
  const void* many = __make_integer_seq<All, int, 2500>::unused;
  #endif
  HOOKLINE_NEVER int main() {
    for (int done = 0; printf("ready %d\n", done), fflush(stdout), getchar() != EOF; ++done) Tick();
  })";

class LiveViewTest : public ViewTest {
 protected:
  void Start(const Words& options, const std::string& define = "-DFEW") {
    const Outcome flag = RunCommand({HOOKLINE_BUILD_DIR "/bin/hookline", "flags"});
    if (flag.status != 0) throw Error(flag.err);
    const Outcome built =
        RunCommand({HOOKLINE_CLANG, "-std=c++17", std::string(Trim(flag.out)), define,
                    dir().Write("app.cpp", kProgram), "-o", dir() / "app"});
    if (built.status != 0) throw Error(built.err);
    program_.emplace(Words{"./app"}, dir().path());
    program_->AwaitOutput("ready 0");
    Attach(options);
  }
  void Attach(Words options) {
    options.insert(options.begin(), {"--pid", Pid(), "--frame", "Tick"});
    client_.emplace(StartView(options));
  }
  [[nodiscard]] std::string Pid() const { return std::to_string(program_->pid()); }

  void DoFrame() {
    program_->SendInput("\n");
    program_->AwaitOutput(fmt::format("ready {}\n", ++frames_));
  }

  Json PollUntil(const std::function<bool(const Json&)>& is_met, const std::string& query = "") {
    for (int attempt = 0; attempt < 3000; ++attempt) {
      const Json status = Json::parse(client_->Get("live" + query).body);
      if (is_met(status)) return status;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    Fail("gave up on {}", client_->Get("live").body);
  }
  db::Database Fetch(const Json& status) {
    std::filesystem::remove(dir() / "fetched.db");
    return db::Database::Open(dir().Write("fetched.db", client_->Get(status["url"]).body));
  }
  // The first version that has a frame more than the last that this gave.
  db::Database NextFrame() {
    DoFrame();
    const int64_t earlier_ts = last_ts_;
    return Fetch(PollUntil([&](const Json& status) {
      if (status["url"].is_null()) return false;
      last_ts_ = std::stoll(Select(Fetch(status), "SELECT coalesce(max(ts), 0) FROM frame")[0]);
      return last_ts_ > earlier_ts;
    }));
  }
  Words NamesInNextFrame() {
    return Select(NextFrame(),
                  "SELECT name FROM zone WHERE id > (SELECT max(zone_id) FROM frame) ORDER BY id");
  }
  std::string Switch(const Json& request) { return client_->Post("switch", request.dump()).body; }

  std::optional<Child> program_;
  std::optional<HttpClient> client_;
  int frames_ = 0;
  int64_t last_ts_ = 0;
};

TEST_F(LiveViewTest, ShowsFramesAndOutlastsTheProgram) {
  Start({});
  EXPECT_EQ(Json::parse(ConfigIn(client_->Get("").body)),
            Json({{"live", true}, {"title", "app (" + Pid() + ")"}}));
  EXPECT_EQ(client_->Get("live").body, R"({"ended":false,"message":"","url":null,"version":0})");
  const Words first = Select(NextFrame(), "SELECT ts, dur FROM frame");
  EXPECT_THAT(Select(NextFrame(), "SELECT ts, dur FROM frame"),
              ElementsAre(first.at(0), ::testing::_));
  EXPECT_THAT(Hookline({"ctl", Pid(), "snapshot"}).err, HasSubstr("start it with -o"));

  DoFrame();
  program_->Wait();
  const Json last = PollUntil([](const Json& status) { return status["ended"]; });
  EXPECT_EQ(last["message"], "the program has ended");
  EXPECT_THAT(Select(Fetch(last), "SELECT count(*) FROM frame"), ElementsAre("3"));
  EXPECT_THAT(client_->Get("functions").body, HasSubstr("Draw"));
  EXPECT_EQ(client_->Post("switch", R"({"enable": true})").status, 409);
  StopView();
}

TEST_F(LiveViewTest, SwitchesExactNamesAndGroupsAndSavesThem) {
  dir().Write("groups.toml", "enable = 'Mix'\n[groups]\nsound = 'Mix'\n");
  Start({"--preset", "groups.toml"});
  std::map<std::string, Json> functions;
  for (const Json& each : Json::parse(client_->Get("functions").body))
    functions[each["name"]] = each;
  EXPECT_EQ(functions["Mix"], Json({{"name", "Mix"},
                                    {"file", dir() / "app.cpp"},
                                    {"line", 8},
                                    {"module", dir() / "app"},
                                    {"groups", Words{"audio", "sound"}},
                                    {"state", "on"}}));
  EXPECT_EQ(functions["Draw"]["state"], "off");

  EXPECT_EQ(Switch({{"enable", false}, {"groups", {"sound"}}}), R"({"functions":1})");
  EXPECT_EQ(Switch({{"enable", true}, {"names", {"*"}}}), R"({"functions":0})");
  EXPECT_EQ(
      Switch({{"enable", true}, {"names", Words{"operator*", "load: level"}}, {"groups", {"a*"}}}),
      R"({"functions":3})");
  EXPECT_THAT(NamesInNextFrame(), ElementsAre("operator*", "Draw", "load: level"));
  for (const char* bad :
       {"", "[]", "{}", R"({"enable": 1})", R"({"enable": true, "names": [1]})"}) {
    EXPECT_EQ(client_->Post("switch", bad).status, 400) << bad;
  }
  EXPECT_EQ(client_->Get("switch").status, 404);

  EXPECT_EQ(client_->Post("preset", "{}").status, 400);
  EXPECT_EQ(client_->Post("preset", R"({"names": ["Draw"]})").body, "enable = [\n  'Draw',\n]\n");
  dir().Write("saved.toml", client_->Get("preset").body);
  StopView();
  Attach({"--preset", "saved.toml"});
  EXPECT_THAT(NamesInNextFrame(), ElementsAre("operator*", "Draw", "load: level"));
}

TEST_F(LiveViewTest, LeavingSavesTheWindowAndSwitchesTheHooksOff) {
  Start({"--keep-last", "2", "-o", "kept.hlt"});
  for (int i = 0; i < 5; ++i) DoFrame();
  EXPECT_THAT(Hookline({"view", "--pid", Pid()}).err, HasSubstr("already being recorded"));
  EXPECT_THAT(StopView().err, HasSubstr("wrote kept.hlt"));
  EXPECT_THAT(Select(db::Database::Open(dir() / "kept.hlt"), "SELECT count(*) FROM frame"),
              ElementsAre("2"));
  DoFrame();
  EXPECT_THAT(Hookline({"ctl", Pid(), "enable", "Tick"}).err, HasSubstr("nobody is recording"));
  EXPECT_EQ(program_->Wait().status, 0);
}

TEST_F(LiveViewTest, KeepsAVersionOnlyWhileItIsHeld) {
  Start({});
  PollUntil([](const Json& status) { return status["version"] >= 2; });
  const std::string held = client_->Get("capture-1.db").body;
  // Reading a version would keep it, so the server's open files tell when the second has gone.
  const auto open_versions = [&] {
    return std::ranges::count_if(
        std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", view_->pid())),
        [](const auto& entry) {
          std::error_code closed;
          return read_symlink(entry.path(), closed).string().ends_with("(deleted)");
        });
  };
  PollUntil([&](const Json& status) { return open_versions() < status["version"]; }, "?hold=1");
  EXPECT_EQ(client_->Get("capture-2.db").status, 410);
  EXPECT_TRUE(client_->Get("capture-1.db").body == held);
  EXPECT_EQ(client_->Get("live?hold=x").status, 400);
  StopView();
}

TEST_F(LiveViewTest, ALargeProgramsVersionsNameOnlyWhatRan) {
  Start({}, "-DMANY");
  EXPECT_EQ(Select(NextFrame(), "SELECT name FROM function ORDER BY 1"),
            Words({"Draw", "Mix", "Tick", "load: level", "operator*", "operator*="}));
  Words names;
  for (const Json& each : Json::parse(client_->Get("functions").body))
    names.push_back(each["name"]);
  EXPECT_GT(names.size(), 2500);
  EXPECT_EQ(Json::parse(Switch({{"enable", false}, {"names", names}}))["functions"], names.size());
  EXPECT_THAT(NamesInNextFrame(), IsEmpty());
}

TEST_F(LiveViewTest, TheWindowIsBoundedInZones) {
  Start({});
  StopView();
  recorder::Attachment attachment({.rules = {{true, Selector("*")}},
                                   .flight = {{.keep_ns = 3'600'000'000'000, .most_zones = 20}}},
                                  program_->pid());
  recorder::Snapshot snapshot;
  for (int i = 0; i < 10; ++i) {
    DoFrame();
    snapshot = attachment.TakeSnapshot();
  }
  EXPECT_THAT(
      Select(db::ImportTemporarily(snapshot.write), "SELECT count(*) FROM zone WHERE name = 'Mix'"),
      ElementsAre("3"));
}

}  // namespace
}  // namespace hookline::testing
