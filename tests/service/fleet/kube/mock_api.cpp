#include "tests/service/fleet/kube/mock_api.h"

#include <fmt/core.h>
#include <httplib.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

#include "tests/support/eventually.h"

namespace ocelli::testing {

struct MockApi::Impl {
  std::function<Answer(const Call&)> answer;
  std::mutex mutex;  // for `answer` and `calls`
  std::vector<Call> calls;
  std::atomic<bool> closing = false;
  httplib::Server server;
  int port = 0;
  std::jthread thread;

  Answer answer_to(const httplib::Request& request) {
    const std::lock_guard lock(mutex);
    calls.push_back({request.method,
                     request.target,
                     {request.params.begin(), request.params.end()},
                     request.get_header_value("Authorization"),
                     request.body,
                     request.remote_port});
    return answer(calls.back());
  }

  void handle(const httplib::Request& request, httplib::Response& response) {
    const Answer given = answer_to(request);
    if (given.hangs) closing.wait(false);
    response.status = given.status;
    for (const auto& [name, value] : given.headers) response.set_header(name, value);
    if (given.chunks.empty() && !given.stays_open)
      return response.set_content(given.body, "application/json");
    response.set_chunked_content_provider("application/json",
                                          [this, given](std::size_t, httplib::DataSink& sink) {
                                            for (const auto& chunk : given.chunks)
                                              sink.write(chunk.data(), chunk.size());
                                            if (given.stays_open) closing.wait(false);
                                            sink.done();
                                            return true;
                                          });
  }
};

MockApi::MockApi(std::function<Answer(const Call&)> answer) : impl_(new Impl{std::move(answer)}) {
  std::signal(SIGPIPE, SIG_IGN);
  set_token("first\n");
  const httplib::Server::Handler handler = [this](const auto& request, auto& response) {
    impl_->handle(request, response);
  };
  auto& server = impl_->server;
  server.Get(".*", handler).Post(".*", handler).Put(".*", handler).Patch(".*", handler).Delete(".*", handler);
  server.set_tcp_nodelay(true);
  impl_->port = server.bind_to_any_port("127.0.0.1");
  impl_->thread = std::jthread([&server] { server.listen_after_bind(); });
  eventually([&] { return server.is_running(); });
}

MockApi::MockApi(const std::vector<Answer>& script)
    : MockApi([script, next = std::size_t{0}](const Call&) mutable {
        return script.at(std::min(next++, script.size() - 1));
      }) {}

MockApi::~MockApi() {
  impl_->closing = true;
  impl_->closing.notify_all();
  impl_->server.stop();
}

MockApi::Answer MockApi::failure(int status, const std::string& reason) {
  return {status,
          fmt::format(R"({{"kind":"Status","code":{},"reason":"{}","message":"as told"}})", status, reason)};
}

kube::Cluster MockApi::cluster() const {
  return {.server = fmt::format("http://127.0.0.1:{}", impl_->port),
          .token = folder_ / "token",
          .name_space = "video"};
}

std::vector<MockApi::Call> MockApi::calls() const {
  const std::lock_guard lock(impl_->mutex);
  return impl_->calls;
}

}  // namespace ocelli::testing
