#include "hookline/viewer/server.h"

#include "hookline/viewer/capture_site.h"
#include "view_test.h"

namespace hookline::testing {
namespace {

class ServerTest : public ::testing::Test {
 protected:
  ServerTest() {
    trace_.Block(1, "1000 main{ 2000 }");
    db::Import(trace_.End(), path_);
    bytes_ = ReadWholeFile(path_);
    site_ = viewer::CaptureSite({"</script><!--\xff", db::Database::Open(path_)});
    server_.emplace(*site_, options_);
  }

  [[nodiscard]] HttpClient Client() const { return HttpClient(server_->url()); }
  [[nodiscard]] Reply Range(const std::string& range) const {
    return Client().Get("capture.db", "Range: " + range + "\r\n");
  }
  [[nodiscard]] int StatusWith(const std::string& path, const std::string& headers) const {
    return Client().Send(fmt::format("GET {} HTTP/1.1\r\n{}\r\n", path, headers)).status;
  }

  ScriptedTrace trace_;
  std::string path_ = trace_.dir() / "run.db";
  std::string bytes_;
  viewer::ServerOptions options_ = {.page = trace_.dir().Write("viewer.html", kTinyPage),
                                    .http_module = HOOKLINE_BUILD_DIR "/lib/hookline_http.so"};
  std::unique_ptr<viewer::Site> site_;
  std::optional<viewer::Server> server_;
};

TEST_F(ServerTest, ThePageHoldsItsConfigAsText) {
  Reply page = Client().Get("", "Accept-Encoding: gzip, br\r\n");
  EXPECT_EQ(page.body,
            R"(<p>before</p><script type="application/json" id="hookline-config">)"
            "{\"title\":\"\\u003c/script>\\u003c!--\xef\xbf\xbd\",\"url\":\"capture.db\"}"
            "</script><p>after</p>");
  EXPECT_EQ(page.headers["Content-Type"], "text/html; charset=utf-8");
  EXPECT_EQ(page.headers["Cache-Control"], "no-store");
  EXPECT_EQ(page.headers["X-Content-Type-Options"], "nosniff");
  EXPECT_EQ(page.headers["Referrer-Policy"], "no-referrer");
}

TEST_F(ServerTest, OneConnectionReadsAnyNumberOfRanges) {
  HttpClient client = Client();
  for (size_t first = 0; first < 3000; first += 10) {
    Reply part = client.Get("capture.db", fmt::format("Range: bytes={}-{}\r\n", first, first + 99));
    ASSERT_EQ(part.status, 206);
    ASSERT_EQ(part.body, bytes_.substr(first, 100));
    ASSERT_EQ(part.headers["Content-Range"],
              fmt::format("bytes {}-{}/{}", first, first + 99, bytes_.size()));
  }
  EXPECT_EQ(client.Send("HEAD " + client.path() + "capture.db HTTP/1.1\r\nHost: localhost\r\n\r\n")
                .headers["Content-Length"],
            std::to_string(bytes_.size()));
  EXPECT_EQ(client.Get("capture.db").body, bytes_);
}

TEST_F(ServerTest, RangesAreClippedOrRefused) {
  EXPECT_EQ(Range("bytes=7-999999999999").body, bytes_.substr(7));
  EXPECT_EQ(Range("bytes=7-").body, bytes_.substr(7));
  EXPECT_EQ(Range("bytes=-7").body, bytes_.substr(bytes_.size() - 7));
  EXPECT_EQ(Range("bytes=-999999999999").body, bytes_);
  for (const std::string& range :
       Words{fmt::format("bytes={}-", bytes_.size()), "bytes=9-3", "bytes=-", "bytes=-0",
             "lines=1-2", "bytes=0-1,5-6", "bytes=a-b", "bytes=0-1\r\nRange: bytes=2-3",
             "bytes=0-" + std::string(8000, '9')}) {
    const Reply refusal = Range(range);
    EXPECT_EQ(refusal.status, 416) << range;
    EXPECT_THAT(refusal.body, Not(IsEmpty()));
  }
}

TEST_F(ServerTest, ReplacingTheFileChangesNothing) {
  std::filesystem::rename(trace_.dir().Write("new.db", "something else"), path_);
  EXPECT_EQ(Client().Get("capture.db").body, bytes_);
}

TEST_F(ServerTest, AFileThatIsCutBreaksOnlyThatReply) {
  std::filesystem::resize_file(path_, 100);
  EXPECT_THAT(Range("bytes=200-299").body, IsEmpty());
  EXPECT_EQ(Range("bytes=0-5").body, "SQLite");
}

TEST_F(ServerTest, NeedsTheWholeToken) {
  EXPECT_THAT(server_->url(),
              ::testing::MatchesRegex(R"(http://127\.0\.0\.1:[0-9]+/[0-9a-f]{32}/)"));
  const std::string path = Client().path();
  EXPECT_THAT(viewer::Server(*site_, options_).url(), Not(HasSubstr(path)));
  for (const std::string& wrong :
       Words{"/", "/capture.db", path.substr(0, 32) + "/", path.substr(0, 32) + "g/capture.db"}) {
    EXPECT_EQ(StatusWith(wrong, "Host: localhost\r\n"), 403) << wrong;
  }
}

TEST_F(ServerTest, ChecksHostAndOrigin) {
  const std::string path = Client().path();
  for (const char* good : {"Host: localhost:9999\r\n", "Host: [::1]:80\r\n", "host: LOCALHOST\r\n",
                           "Host: 127.0.0.1:1\r\nOrigin: http://127.0.0.1:1\r\n"}) {
    EXPECT_EQ(StatusWith(path, good), 200) << good;
  }
  for (const char* bad :
       {"", "Host: site.test\r\n", "Host: localhost.site.test\r\n",
        "Host: 127.0.0.1:1@site.test\r\n", "Host: localhost\r\nHost: site.test\r\n",
        "Host: localhost\r\nOrigin: null\r\n",
        "Host: localhost:1\r\nOrigin: http://localhost:2\r\n"}) {
    EXPECT_EQ(StatusWith(path, bad), 403) << bad;
  }
}

TEST_F(ServerTest, ServesNothingElse) {
  for (const char* name : {"run.db", "other.db", "../capture.db", "%2e%2e/run.hlt", "live"}) {
    EXPECT_EQ(Client().Get(name).status, 404) << name;
  }
  EXPECT_EQ(Client().Post("capture.db", "x").status, 404);
}

TEST_F(ServerTest, BoundsRequests) {
  std::string headers;
  for (int i = 0; i < 10'000; ++i) headers += "Filler: 12345678\r\n";
  EXPECT_NE(Client().Get("", headers).status, 200);
  for (const char* length : {"Content-Length: 99999999999", "Transfer-Encoding: chunked"}) {
    const std::string start = "POST " + Client().path() + " HTTP/1.1\r\nHost: localhost\r\n";
    EXPECT_EQ(Client().Send(start + length + "\r\n\r\n").status, 413);
  }
  EXPECT_EQ(Client().Send("nonsense\r\n\r\n").status, 400);
  EXPECT_EQ(Client().Get("").status, 200);
}

TEST_F(ServerTest, ARefusedBodyIsNotTakenForARequest) {
  HttpClient client = Client();
  const std::string inner = "GET " + client.path() + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
  EXPECT_EQ(client.Post("", inner, "Origin: http://site.test\r\n").status, 403);
  EXPECT_EQ(client.Send("").status, 0);
}

TEST_F(ServerTest, HoldsItsPortAloneAndOnlyOnLoopback) {
  HttpClient client = Client();
  EXPECT_EQ(client.Get("").status, 200);
  options_.port = std::stoi(client.host().substr(client.host().find(':') + 1));
  EXPECT_THAT(ReadWholeFile("/proc/net/tcp"),
              HasSubstr(fmt::format(" 0100007F:{:04X} 00000000:0000 0A", options_.port)));
  EXPECT_THAT(ErrorOf([&] { viewer::Server(*site_, options_); }), HasSubstr("already in use"));
  server_.emplace(*site_, options_);
  EXPECT_EQ(client.Get("").status, 0);
  EXPECT_EQ(Client().Get("").status, 200);
}

TEST_F(ServerTest, RefusesAWrongPage) {
  options_.page = trace_.dir().Write("wrong.html", "<p>");
  EXPECT_THAT(ErrorOf([&] { viewer::Server(*site_, options_); }),
              HasSubstr("not the viewer's page"));
  options_.page += ".absent";
  EXPECT_THAT(ErrorOf([&] { viewer::Server(*site_, options_); }), HasSubstr("is missing"));
}

}  // namespace
}  // namespace hookline::testing
