#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ocelli/v1/event.pb.h"
#include "service/api/methods.h"

namespace ocelli {

inline constexpr std::string_view evidence_prefix = "/evidence/";

// The parameters of a URL's query, decoded. Throws invalid_argument for one that is not `known`.
std::map<std::string, std::string> read_query(const std::string& query,
                                              const std::vector<std::string>& known);

// Which call a GET under /evidence/ stands for. What reads a parameter throws invalid_argument if it is
// wrong.
class EvidenceAddress {
 public:
  // Throws not_found for a path that is no such address.
  EvidenceAddress(const std::string& path, const std::string& query);

  const Method& method() const;
  // `request` is that method's.
  void fill(const v1::ByteRange& range, Message& request) const;

  bool download() const { return flag("download"); }
  std::string tab() const { return text("tab"); }
  std::string version() const { return text("version"); }

 private:
  std::string text(const std::string& name) const;
  bool flag(const std::string& name) const;
  google::protobuf::Timestamp time(const std::string& name) const;

  std::string id_;                                            // of the event, or of the camera
  v1::Evidence::Kind kind_ = v1::Evidence::KIND_UNSPECIFIED;  // which an export has not
  std::map<std::string, std::string> query_;
};

}  // namespace ocelli
