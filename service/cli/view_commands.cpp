#include "service/cli/view_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "service/cli/client.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/tools/figures.h"

namespace ocelli::cli {
namespace {

struct Shade {
  float least;  // share of the time
  char mark;
};
constexpr std::array<Shade, 5> shades{{{0.5F, '#'}, {0.2F, '*'}, {0.05F, '+'}, {0.01F, ':'}, {0.001F, '.'}}};

char mark_of(float share) {
  const auto* shade = std::ranges::find_if(shades, [&](Shade each) { return share >= each.least; });
  return shade == shades.end() ? ' ' : shade->mark;
}

// A character is about twice as high as it is wide, so it shows the busier of two rows.
std::string heat_map(const v1::Activity& activity) {
  const int width = activity.size().width();
  const std::string border = "+" + std::string(width, '-') + "+\n";
  std::string text = border;
  for (int first = 0; width > 0 && first + 2 * width <= activity.cells_size(); first += 2 * width) {
    text += '|';
    for (int i = first; i < first + width; ++i)
      text += mark_of(std::max(activity.cells(i), activity.cells(i + width)));
    text += "|\n";
  }
  text += border + fmt::format("Motion in {} of video, for at least:", duration(activity.observed_seconds()));
  for (const Shade& shade : shades) text += fmt::format("  {} {:.3g}%", shade.mark, 100 * shade.least);
  return text + "\n";
}

// Setting `ignore` replaces the list, so the command repeats the areas that are in it.
std::string advice(const v1::Activity& activity, const v1::Camera& camera) {
  std::vector<std::string> areas;
  for (const auto* list : {&camera.analysis().ignore(), &activity.suggested_ignore()}) {
    for (const v1::Area& area : *list) {
      std::vector<std::string> points;
      for (const auto& point : area.polygon())
        points.push_back(fmt::format("{{x: {:g}, y: {:g}}}", point.x(), point.y()));
      areas.push_back("{polygon: [" + join(points, ", ") + "]}");
    }
  }
  return fmt::format(
      "\nSomething never stops moving in {}. To ignore it:\n  ocelli cameras update {} --set 'ignore=[{}]'\n",
      counted(activity.suggested_ignore_size(), "area"), camera_id(camera.name()), join(areas, ", "));
}

}  // namespace

void accept_view(const std::string& id, const Client& client) {
  v1::AcceptViewRequest request;
  request.set_name(camera_name(camera_id_of_either(id)));
  show(client, connect(client)->call<v1::Camera>(request),
       fmt::format("What camera {} shows next becomes its proper view.\n", camera_id(request.name())));
}

void show_activity(const std::string& id, const Client& client) {
  const auto api = connect(client);
  v1::GetActivityRequest request;
  request.set_name(camera_name(camera_id_of_either(id)));
  const auto activity = api->call<v1::Activity>(request);
  show(client, activity, heat_map(activity));
  if (client.json || activity.suggested_ignore().empty()) return;
  v1::GetCameraRequest get;
  get.set_name(request.name());
  print(advice(activity, api->call<v1::Camera>(get)));
}

}  // namespace ocelli::cli
