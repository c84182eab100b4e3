#include "service/transport/console/files.h"

#include <fmt/core.h>

#include "pipeline/media/codec_traits.h"
#include "pipeline/resources/resource.h"
#include "service/model/event_kinds.h"
#include "service/model/json.h"
#include "service/model/setting_options.h"

namespace ocelli {
namespace {

// As the items of a JavaScript list, without the unspecified value.
std::string value_names(const google::protobuf::EnumDescriptor* type) {
  std::string names;
  for (int i = 1; type != nullptr && i < type->value_count(); ++i) {
    names += fmt::format("'{}', ", type->value(i)->name());
  }
  return names;
}

std::string settings_in(const Descriptor& type, const std::string& prefix) {
  std::string entries;
  for (const auto* field : fields_of(type)) {
    if (&type == v1::Camera::descriptor() && !is_setting(*field)) continue;
    const std::string path = prefix + field->name();
    if (field->message_type() != nullptr && !field->is_map()) {
      entries += settings_in(*field->message_type(), path + ".");
    } else {
      entries +=
          fmt::format("'{}': {{type: '{}', choices: [{}], ...{}}},\n", path, field->type_name(),
                      value_names(field->enum_type()), to_json(setting_of(*field), JsonLayout::one_line));
    }
  }
  return entries;
}

// The module that web/schema.d.ts describes.
std::string schema_module() {
  std::string kinds;
  for (int number = 1; number <= v1::Event::Type_MAX; ++number) {
    const auto type = static_cast<v1::Event::Type>(number);
    kinds += fmt::format("{}: {},", v1::Event::Type_Name(type), to_json(kind_of(type), JsonLayout::one_line));
  }
  std::string codecs;
  for (const Codec codec : known_codecs) {
    codecs += fmt::format("{}: '{}', ", to_string(codec), traits_of(codec)->title);
  }
  std::string host_resources;
  for (const ResourceTraits& resource : resource_table) {
    if (resource.of_host) host_resources += fmt::format("'{}', ", resource.name);
  }
  return fmt::format(
      "export const SETTINGS = {{{}}};\n"
      "export const EVENT_KINDS = {{{}}};\n"
      "export const EVENT_FAMILIES = [{}];\n"
      "export const CODECS = {{{}}};\n"
      "export const HOST_RESOURCES = [{}];\n",
      settings_in(*v1::Camera::descriptor(), ""), kinds, value_names(v1::EventKind::Family_descriptor()),
      codecs, host_resources);
}

}  // namespace

std::optional<ConsoleFile> console_file(std::string_view path) {
  if (path != "/schema.js") return embedded_file(path);
  static const std::string schema = schema_module();
  return ConsoleFile{"text/javascript; charset=utf-8", schema};
}

}  // namespace ocelli
