#include "vision/network/labels.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t max_label_bytes = 40;

constexpr std::string_view coco =
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,"
    "parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,"
    "tie,suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,"
    "tennis racket,bottle,wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,"
    "hot dog,pizza,donut,cake,chair,couch,potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,"
    "keyboard,cell phone,microwave,oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,"
    "hair drier,toothbrush";

std::vector<std::string> split(std::string_view names) {
  return absl::StrSplit(std::string(names), ',');
}

ObjectClass class_of(const std::string& label) {
  const auto among = [&](std::string_view names) { return std::ranges::count(split(names), label) > 0; };
  if (among("person,pedestrian")) return ObjectClass::person;
  if (among("vehicle,bicycle,car,motorcycle,motorbike,airplane,aeroplane,bus,train,truck,van,boat"))
    return ObjectClass::vehicle;
  if (among("animal,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,deer,fox"))
    return ObjectClass::animal;
  return ObjectClass::unknown;
}

}  // namespace

std::vector<Label> read_labels(std::string_view names, int count) {
  const auto refuse = [](const std::string& why) { return Error(ErrorCode::unsupported, why); };
  const auto named = std::ranges::count(names.empty() ? coco : names, ',') + 1;
  if (named != count && names.empty()) {
    throw refuse(fmt::format(
        "it has {} classes, not COCO's {}; name them, parted by commas, in its metadata under `labels`",
        count, named));
  }
  if (named != count) throw refuse(fmt::format("it has {} classes and {} labels", count, named));

  std::vector<Label> labels;
  for (std::string& name : split(names.empty() ? coco : names)) {
    absl::StripAsciiWhitespace(&name);
    absl::AsciiStrToLower(&name);
    if (name.empty() || name.size() > max_label_bytes || !std::ranges::all_of(name, absl::ascii_isprint)) {
      throw refuse(fmt::format("its label number {} is not 1 to {} characters of ASCII", labels.size() + 1,
                               max_label_bytes));
    }
    labels.push_back({name, class_of(name)});
  }
  if (std::ranges::count(labels, ObjectClass::unknown, &Label::kind) == count)
    throw refuse("none of its labels is a person, a vehicle or an animal");
  return labels;
}

}  // namespace ocelli
