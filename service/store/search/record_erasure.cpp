#include "service/store/search/record_erasure.h"

#include <spdlog/spdlog.h>

#include "service/store/draft_file.h"
#include "service/store/search/record_file.h"
#include "vision/error.h"

namespace ocelli::search {
namespace {

// False if nothing of the block is to stay, or can.
bool keep_rest(RecordFolder& folder, const RecordName& name, const SealedFile& file,
               const std::string& camera, Period period) try {
  if (period.start <= name.period.start && name.period.end <= period.end) return false;
  const Sightings before = read_block(file.block(camera));
  Sightings rest = before;
  rest.erase(period);
  if (rest == before) return true;
  ByCamera blocks = file.blocks();
  blocks[camera] = make_block(rest);
  folder.put(name, make_sealed(blocks));
  return true;
} catch (const Error& error) {
  spdlog::warn("all of camera {} is erased from {}: {}", camera, folder.path_of(name).string(), error.what());
  return false;
}

}  // namespace

// A file holds every camera, so only those at the two ends of the period are written anew.
void erase_sealed(RecordFolder& folder, const std::string& camera, Period period) {
  std::vector<std::filesystem::path> wiped;
  for (const RecordName& name : folder.sealed(period)) {
    try {
      const SealedFile file(folder.path_of(name));
      if (file.block(camera).empty() || keep_rest(folder, name, file, camera, period)) continue;
      file.wipe(camera);
      wiped.push_back(folder.path_of(name));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::damaged && error.code() != ErrorCode::not_found) throw;
      folder.remove(name);
    }
  }
  for (const auto& path : wiped) {
    if (!synchronize(path) && errno != ENOENT)
      throw Error(ErrorCode::unavailable,
                  "cannot write " + path.string() + ": " + std::generic_category().message(errno));
  }
}

}  // namespace ocelli::search
