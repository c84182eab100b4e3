#include "service/store/file_system.h"

#include <mntent.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>

namespace ocelli {
namespace {

constexpr std::uint32_t fuse_magic = 0x65735546;

// Of the mounts above `path`, the latest hides the others.
std::string mounted_type(const std::filesystem::path& path) {
  const auto close = [](FILE* table) { endmntent(table); };
  const std::unique_ptr<FILE, decltype(close)> table(setmntent("/proc/self/mounts", "re"));
  std::string type;
  mntent entry{};
  for (std::array<char, 8192> text{}; table && getmntent_r(table.get(), &entry, text.data(), text.size());) {
    const std::filesystem::path point = entry.mnt_dir;
    if (std::mismatch(point.begin(), point.end(), path.begin(), path.end()).first == point.end())
      type = entry.mnt_type;
  }
  return type;
}

}  // namespace

// 9P is left out, as gVisor gives that name to its local disks.
std::string network_file_system(const std::filesystem::path& path) {
  static const std::map<std::uint32_t, std::string> by_magic = {
      {0x6969, "NFS"},        {0x517B, "SMB"},      {0xFF534D42, "SMB"},   {0xFE534D42, "SMB"},
      {0x00C36400, "CephFS"}, {0x5346414F, "AFS"},  {0x6B414653, "AFS"},   {0x0BD00BD0, "Lustre"},
      {0x47504653, "GPFS"},   {0x01161970, "GFS2"}, {0x7461636F, "OCFS2"}, {0x19830326, "BeeGFS"}};
  static const std::set<std::string> through_fuse = {
      "fuse.sshfs",   "fuse.glusterfs", "fuse.ceph-fuse", "fuse.s3fs",       "fuse.rclone",
      "fuse.gcsfuse", "fuse.juicefs",   "fuse.seaweedfs", "fuse.gvfsd-fuse", "fuse.mfs"};
  struct statfs found = {};
  if (statfs(path.c_str(), &found) != 0) return {};
  const auto magic = static_cast<std::uint32_t>(found.f_type);
  if (magic != fuse_magic) return by_magic.contains(magic) ? by_magic.at(magic) : "";
  std::error_code error;
  const auto type = mounted_type(canonical(path, error));
  return through_fuse.contains(type) ? type : "";
}

}  // namespace ocelli
