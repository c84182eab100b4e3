#include "service/transport/http/http_server.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <list>
#include <optional>

#include "tests/service/failure.h"
#include "tests/support/eventually.h"

namespace ocelli::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

const Address any_port{"127.0.0.1", 0};

// /job echoes its body, /stream and /file run `stream`, and any other path is answered at once with that
// path.
struct TestHandler final : HttpHandler {
  std::shared_ptr<const ServerTls> tls() const override { return nullptr; }

  std::variant<HttpResponse, HttpAdmission> route(const HttpRequest& request) const override {
    if (request.path == "/job") {
      return [this] {
        admit();
        return HttpJob{
            [](const std::string& body, const HttpStream&) { return HttpResponse{200, {}, body}; }};
      };
    }
    if (request.path == "/file") {
      const auto run = [this](const std::string&, const HttpStream& out) {
        out.begin_file(206, {}, 6);
        stream(out);
        return HttpResponse();
      };
      return [run] { return HttpJob{run, HttpUse::file}; };
    }
    if (request.path != "/stream") return HttpResponse{200, {}, request.path};
    const auto run = [this](const std::string&, const HttpStream& out) {
      out.begin({});
      stream(out);
      return HttpResponse();
    };
    return [run] { return HttpJob{run, HttpUse::stream}; };
  }

  HttpResponse refuse(const std::exception& failure) const override {
    if (cannot_refuse) throw std::bad_alloc();
    const auto* exact = dynamic_cast<const HttpError*>(&failure);
    return {exact != nullptr ? exact->status : 500, {}, failure.what()};
  }

  std::function<void()> admit = [] {};
  std::function<void(const HttpStream&)> stream;
  bool cannot_refuse = false;
};

class TestClient {
 public:
  TestClient(const HttpServer& server, const std::string& sent) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(server.address().port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    send(sent);
  }
  ~TestClient() { close(socket_); }
  TestClient(const TestClient&) = delete;
  TestClient& operator=(const TestClient&) = delete;

  void send(const std::string& bytes) const {
    EXPECT_EQ(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }

  // Until it has `end`, or else until the server hangs up.
  std::string read(const std::string& end = {}) const {
    std::string all;
    for (char byte = 0; (end.empty() || !all.ends_with(end)) && recv(socket_, &byte, 1, 0) == 1;) all += byte;
    return all;
  }

 private:
  int socket_;
};

std::string get(const std::string& target) {
  return "GET " + target + " HTTP/1.1\r\n\r\n";
}

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(HttpServer, IdleAndSlowClientsHoldNoThread) {
  const TestHandler handler;
  const HttpServer server(any_port, handler, {.patience = 1h});
  const auto before = thread_count();
  std::list<TestClient> clients;
  for (int i = 0; i < 60; ++i) {
    for (const char* sent : {"", "GET /job HT", "POST /job HTTP/1.1\r\nContent-Length: 4\r\n\r\nsl"}) {
      clients.emplace_back(server, sent);
    }
  }
  // Connections are accepted in order, so all of those have been by now.
  EXPECT_THAT(TestClient(server, get("/a%20b?c")).read(), EndsWith("\r\n\r\n/a b"));
  // Admitting a request takes a thread for a moment.
  EXPECT_TRUE(eventually([&] { return thread_count() <= before; }));
  clients.back().send("ow");
  EXPECT_THAT(clients.back().read(), AllOf(StartsWith("HTTP/1.1 200 OK\r\n"), EndsWith("\r\n\r\nslow")));
}

TEST(HttpServer, RefusesARequestThatIsNotWholeInTime) {
  const TestHandler handler;
  const HttpServer server(any_port, handler, {.patience = 1s});
  const TestClient silent(server, "");
  const TestClient head(server, "GET / HTTP/1.1\r\nX: ");
  const TestClient body(server, "POST /job HTTP/1.1\r\nContent-Length: 4\r\n\r\nsl");
  EXPECT_EQ(silent.read(), "");
  EXPECT_THAT(head.read(), AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("too slowly")));
  EXPECT_THAT(body.read(), AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("within 1 s")));
}

TEST(HttpServer, RefusesALineThatIsTooLong) {
  const TestHandler handler;
  const HttpServer server(any_port, handler);
  const std::string line(9000, 'x');
  EXPECT_THAT(TestClient(server, get("/" + line)).read(), StartsWith("HTTP/1.1 414"));
  EXPECT_THAT(TestClient(server, "GET / HTTP/1.1\r\nX: " + line + "\r\n\r\n").read(),
              StartsWith("HTTP/1.1 400"));
}

TEST(HttpServer, AsksForABodyThatIsHeldBackAndSendsNoneForHead) {
  const TestHandler handler;
  const HttpServer server(any_port, handler);
  const TestClient careful(server, "POST /job HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_EQ(careful.read("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  careful.send("go");
  EXPECT_THAT(careful.read(), EndsWith("\r\n\r\ngo"));
  EXPECT_THAT(TestClient(server, "HEAD /page HTTP/1.1\r\n\r\n").read(),
              EndsWith("Content-Length: 5\r\n\r\n"));
}

TEST(HttpServer, TakesNoBodyWithAGet) {
  const TestHandler handler;
  const HttpServer server(any_port, handler);
  EXPECT_THAT(TestClient(server, "GET /job HTTP/1.1\r\nContent-Length: 4\r\n\r\nsl").read(),
              AllOf(StartsWith("HTTP/1.1 200"), EndsWith("Content-Length: 0\r\n\r\n")));
}

TEST(HttpServer, AFailureIsTheLastChunkOfAStream) {
  TestHandler handler;
  handler.stream = [](const HttpStream& out) {
    out.write("one");
    throw Error(ErrorCode::unavailable, "over");
  };
  const HttpServer server(any_port, handler);
  EXPECT_THAT(TestClient(server, get("/stream")).read(),
              AllOf(StartsWith("HTTP/1.1 200"), EndsWith("\r\n\r\n3\r\none\r\n4\r\nover\r\n0\r\n\r\n")));
}

TEST(HttpServer, AFailureCutsAFileShortAndAddsNothingToIt) {
  TestHandler handler;
  handler.stream = [](const HttpStream& out) {
    out.write("one");
    throw Error(ErrorCode::unavailable, "over");
  };
  const HttpServer server(any_port, handler);
  EXPECT_THAT(TestClient(server, get("/file")).read(),
              AllOf(StartsWith("HTTP/1.1 206"), EndsWith("Content-Length: 6\r\n\r\none")));
}

TEST(HttpServer, FilesThatAreNotReadStarveNoCallOrStream) {
  TestHandler handler;
  handler.stream = [](const HttpStream& out) { EXPECT_TRUE(eventually([&] { return out.gone(); })); };
  const HttpServer server(any_port, handler, {.calls = 1, .streams = 1, .files = 1});
  const TestClient paused(server, get("/file"));
  EXPECT_THAT(paused.read("\r\n\r\n"), StartsWith("HTTP/1.1 206"));
  EXPECT_THAT(TestClient(server, get("/file")).read(), HasSubstr("1 files are open"));
  EXPECT_THAT(TestClient(server, get("/job")).read(), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(TestClient(server, get("/stream")).read("\r\n\r\n"), StartsWith("HTTP/1.1 200"));
}

TEST(HttpServer, AFailureToRefuseEndsOnlyThatConnection) {
  TestHandler handler;
  handler.stream = [](const HttpStream&) { throw Error(ErrorCode::unavailable, "over"); };
  handler.cannot_refuse = true;
  const HttpServer server(any_port, handler);
  EXPECT_THAT(TestClient(server, get("/stream")).read(), EndsWith("chunked\r\n\r\n"));
  EXPECT_THAT(TestClient(server, get("/page")).read(), EndsWith("/page"));
}

TEST(HttpServer, EndsTheStreamOfAClientThatStopsReading) {
  std::promise<void> ended;
  TestHandler handler;
  handler.stream = [&](const HttpStream& out) {
    while (out.write(std::string(1 << 16, 'x'))) continue;
    ended.set_value();
  };
  const HttpServer server(any_port, handler, {.patience = 1s});
  const TestClient client(server, get("/stream"));
  EXPECT_EQ(ended.get_future().wait_for(30s), std::future_status::ready);
}

TEST(HttpServer, TheOldestIdleClientMakesWayAndAStopEndsTheRest) {
  TestHandler handler;
  handler.stream = [](const HttpStream& out) { EXPECT_TRUE(eventually([&] { return out.gone(); })); };
  std::optional<HttpServer> server;
  server.emplace(any_port, handler, HttpLimits{.connections = 3, .calls = 1, .streams = 1, .patience = 1h});
  const TestClient subscriber(*server, get("/stream"));
  EXPECT_THAT(subscriber.read("\r\n\r\n"), StartsWith("HTTP/1.1 200"));
  const TestClient older(*server, "");
  const TestClient newer(*server, "");
  EXPECT_THAT(TestClient(*server, get("/stream")).read(), HasSubstr("1 streams are open"));
  EXPECT_EQ(older.read(), "");
  newer.send(get("/page"));
  EXPECT_THAT(newer.read(), EndsWith("/page"));

  const TestClient idle(*server, "");
  server.reset();
  EXPECT_EQ(idle.read(), "");
  EXPECT_EQ(subscriber.read(), "");
}

TEST(HttpServer, DoesNotShareItsPort) {
  const TestHandler handler;
  const HttpServer first(any_port, handler);
  EXPECT_THAT([&] { const HttpServer second(first.address(), handler); },
              fails_with(ErrorCode::unavailable, "in use"));
}

TEST(HttpServer, AnAdmissionThatBlocksDelaysNoOtherRequest) {
  std::promise<void> admitting;
  std::promise<void> release;
  TestHandler handler;
  handler.admit = [&] {
    admitting.set_value();
    release.get_future().wait();
  };
  const HttpServer server(any_port, handler);
  const TestClient held(server, "POST /job HTTP/1.1\r\nContent-Length: 4\r\n\r\nbody");
  admitting.get_future().wait();
  EXPECT_THAT(TestClient(server, "GET /healthz HTTP/1.1\r\n\r\n").read(), EndsWith("/healthz"));
  release.set_value();
  EXPECT_THAT(held.read(), EndsWith("body"));
}

}  // namespace
}  // namespace ocelli::testing
