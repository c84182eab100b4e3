#include "service/cli/region_flag.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "service/cli/command.h"
#include "service/model/convert.h"
#include "service/model/text.h"
#include "service/model/yaml.h"

namespace ocelli::cli {

v1::Area parse_region(const std::string& text) {
  if (text.find_first_of("{[") != std::string::npos) {
    v1::Area area;
    as_usage([&] { return read_yaml(text.starts_with('[') ? "polygon: " + text : text, "--region", area); });
    return area;
  }
  const auto wrong = [&] {
    return UsageError(
        "--region takes two corners or a polygon's, as shares of the picture from 0 to 1, such as "
        "0.5,0.5,1,1; not " +
        quote(text));
  };
  std::vector<double> shares;
  for (const auto word : absl::StrSplit(text, absl::ByAnyChar(", "), absl::SkipEmpty())) {
    double& share = shares.emplace_back();
    if (!absl::SimpleAtod(word, &share) || std::isnan(share) || share < 0 || share > 1) throw wrong();
  }
  if (shares.size() < 4 || shares.size() % 2 != 0) throw wrong();
  Polygon corners;
  for (std::size_t i = 0; i < shares.size(); i += 2) corners.push_back({shares[i], shares[i + 1]});
  if (corners.size() == 2) {
    const Point a = corners[0];
    const Point b = corners[1];
    corners = {a, {b.x, a.y}, b, {a.x, b.y}};
  }
  return to_message(corners);
}

}  // namespace ocelli::cli
