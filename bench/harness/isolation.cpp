#include "bench/harness/isolation.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "bench/report/json.h"

namespace ocelli::bench {
namespace {

const Key failure_key{"failure"};

[[noreturn]] void be_child(const Options& options, void (*measure)(Session&), int descriptor) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const auto patience_seconds = static_cast<unsigned>(90 + 100 * options.cell.count());  // for one record
  alarm(patience_seconds);
  const auto send = [&](const Record& record) {
    dprintf(descriptor, "%s\n", to_json_line(record).c_str());
    alarm(patience_seconds);
  };
  Session session(options, send);
  try {
    measure(session);
  } catch (const Error& error) {
    send({failure_key, {}, error.what(), error.code()});
  } catch (const std::exception& error) {
    send({failure_key, {}, error.what(), ErrorCode::internal});
  }
  _exit(0);
}

void read_lines(int descriptor, const std::function<void(std::string_view)>& take) {
  std::string pending;
  std::array<char, 4096> chunk{};
  for (ssize_t bytes = 0; (bytes = read(descriptor, chunk.data(), chunk.size())) > 0;) {
    pending.append(chunk.data(), bytes);
    for (auto end = pending.find('\n'); end != std::string::npos; end = pending.find('\n')) {
      take(std::string_view(pending).substr(0, end));
      pending.erase(0, end + 1);
    }
  }
}

int checked(int result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

}  // namespace

std::optional<Failure> run_isolated(const Options& options, void (*measure)(Session&),
                                    const Session::Sink& sink) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot open a pipe");
  const pid_t child = checked(fork(), "cannot start a process");
  if (child == 0) be_child(options, measure, ends[1]);
  close(ends[1]);

  std::optional<Failure> failure;
  read_lines(ends[0], [&](std::string_view line) {
    const Record record = from_json_line(line);
    if (record.key == failure_key) {
      failure = {record.error.value_or(ErrorCode::internal), record.note};
    } else {
      sink(record);
    }
  });
  close(ends[0]);

  int status = 0;
  checked(waitpid(child, &status, 0), "cannot wait for a process");
  if (failure || status == 0) return failure;
  if (WIFEXITED(status))
    return Failure{.reason = fmt::format("it exited with status {}", WEXITSTATUS(status))};
  if (WTERMSIG(status) == SIGALRM) return Failure{.reason = "it stopped making progress"};
  return Failure{.reason = fmt::format("it ended with SIG{}", sigabbrev_np(WTERMSIG(status)))};
}

}  // namespace ocelli::bench
