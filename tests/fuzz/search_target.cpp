// The search record's files, and what a search is asked.
#include "pipeline/scene/search/coding.h"
#include "service/api/search_request.h"
#include "service/cli/command.h"
#include "service/cli/region_flag.h"
#include "service/model/names.h"
#include "service/store/search/record_file.h"
#include "service/store/search/record_folder.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

using namespace search;

// Whatever is taken for sightings is also stored again and searched.
void use(Sightings seen) {
  seen.tidy();
  require(read_block(make_block(seen)) == seen);
  if (seen.empty()) return;
  const std::int64_t start = seen.extent().start;
  find_moments({.period = {start, start + 60}}, [&](Period) { return seen; });
}

void read_sightings(const std::string& input) {
  use(decode(input));
}

void read_sealed(const std::string& input) {
  const SealedFile file(file_of(input));
  for (const auto& entry : file.blocks()) use(read_block(entry.second));
  file.block("door");
}

void read_entries(const std::string& input) {
  for (const ByCamera& entry : read_journal(input))
    require(read_journal(journal_heading() + journal_entry(entry)).at(0) == entry);
}

void read_name(const std::string& input) {
  const auto name = RecordName::of(input);
  if (!name) throw Error(ErrorCode::invalid_argument, "no name of the record");
  require(name->stamp >= 0 && name->period.start >= 0 && name->period.end <= end_of_time);
}

void read_region(const std::string& input) try {
  v1::SearchMomentsRequest request;
  *request.mutable_region() = cli::parse_region(input);
  find_moments({.region = query_of(request, {}).region, .period = {0, 1}},
               [](Period) { return Sightings(); });
} catch (const cli::UsageError& error) {
  throw Error(ErrorCode::invalid_argument, error.what());
}

void read_page_token(const std::string& input) {
  const Period rest = rest_of_search({}, page_token("moments", input));
  require(rest.start >= 0 && rest.start <= rest.end &&
          rest_of_search({}, search_page_token({}, rest)) == rest);
}

const Target record("search",
                    {read_sightings, read_sealed, read_entries, read_name, read_region, read_page_token});

}  // namespace
}  // namespace ocelli::fuzz
