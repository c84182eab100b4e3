#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "pipeline/base/descriptor_limit.h"
#include "pipeline/media/plugins.h"
#include "service/model/text.h"
#include "service/store/database.h"
#include "service/store/file_system.h"
#include "service/store/state_folder.h"
#include "service/tools/doctor/check.h"
#include "service/tools/figures.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Verdict = Check::Verdict;

// Empty if a file can be written there.
std::string write_problem(const std::filesystem::path& folder) {
  auto name = (folder / ".ocelli-doctor-XXXXXX").string();
  const int file = mkstemp(name.data());
  if (file < 0) return std::generic_category().message(errno);
  unlink(name.c_str());
  const int cause = write(file, "x", 1) == 1 && fsync(file) == 0 ? 0 : errno;
  close(file);
  return cause == 0 ? "" : std::generic_category().message(cause);
}

}  // namespace

Check check_plugins() {
  const auto missing = missing_plugins();
  if (missing.empty()) return {"plugins", Verdict::ok, gstreamer_version() + " has every element"};
  std::map<std::string, std::vector<std::string>> by_purpose;
  std::set<std::string> packages;
  for (const auto& plugin : missing) {
    by_purpose[plugin.purpose].push_back(plugin.element);
    packages.insert(plugin.package);
  }
  std::vector<std::string> lacks;
  for (const auto& [purpose, elements] : by_purpose)
    lacks.push_back(join(elements, ", ") + " for " + purpose);
  const bool essential = std::ranges::any_of(missing, &MissingPlugin::essential);
  return {"plugins", essential ? Verdict::failed : Verdict::warning, "missing: " + join(lacks, "; "),
          "apt-get install " + join(std::vector(packages.begin(), packages.end()), " ")};
}

Check check_descriptors() {
  constexpr std::uint64_t for_each_camera = 6;
  constexpr std::uint64_t least = 256;
  constexpr std::uint64_t ample = 8192;  // for a thousand cameras and their clients
  const auto limit = raise_descriptor_limit();
  const auto detail =
      fmt::format("the limit is {}, and a camera takes up to {}", cli::count(limit), for_each_camera);
  if (limit >= ample) return {"descriptors", Verdict::ok, detail};
  return {"descriptors", limit < least ? Verdict::failed : Verdict::warning, detail,
          "raise the hard limit: LimitNOFILE=65536 in the unit, '--ulimit nofile=65536' for a container, or "
          "nofile in /etc/security/limits.conf"};
}

Check check_state_folder(const std::filesystem::path& folder) {
  constexpr std::uintmax_t least_bytes = 16 << 20;
  constexpr std::uintmax_t ample_bytes = 1 << 30;
  const std::string name = "state folder";
  const std::string elsewhere = ", or choose another folder with --state";
  const auto wanted = absolute(folder);
  auto nearest = wanted;
  struct stat found = {};
  while (stat(nearest.c_str(), &found) != 0 && nearest.has_relative_path()) nearest = nearest.parent_path();
  const auto path = nearest.string();
  if (!S_ISDIR(found.st_mode))
    return {name, Verdict::failed, path + " is not a folder", "remove it" + elsewhere};

  if (const auto kind = network_file_system(nearest); !kind.empty()) {
    return {name, Verdict::failed, fmt::format("{} is on a network file system ({})", path, kind),
            "put it on a local disk" + elsewhere};
  }

  std::error_code error;
  const auto free = space(nearest, error).available;
  const auto room = fmt::format("{} has {} free", path, cli::bytes(static_cast<double>(free)));
  if (free < least_bytes) return {name, Verdict::failed, room, "make room" + elsewhere};
  if (const auto problem = write_problem(nearest); !problem.empty()) {
    return {name, Verdict::failed, fmt::format("cannot write in {}: {}", path, problem),
            fmt::format("put {} on a writable disk and give it to user {}", wanted.string(), geteuid()) +
                elsewhere};
  }
  try {
    const auto database = StateFolder::database_in(wanted);
    if (exists(database, error)) Database(database, Database::Access::read_only).verify();
  } catch (const Error& refusal) {
    return {name, Verdict::failed, refusal.what(),
            "stop the service, and restore a backup with 'ocelli restore'" + elsewhere};
  }
  if (nearest == wanted && (found.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    return {name, Verdict::warning, path + " is open to other users", "chmod 700 " + path};
  }
  if (free < ample_bytes) return {name, Verdict::warning, room, "make room" + elsewhere};
  return {name, Verdict::ok, nearest == wanted ? room : wanted.string() + " can be created; " + room};
}

}  // namespace ocelli
