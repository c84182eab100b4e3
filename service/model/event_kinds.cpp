#include "service/model/event_kinds.h"

#include "service/model/fields.h"

namespace ocelli {
namespace {

template <typename Wanted>
std::vector<int> types_where(Wanted wanted) {
  std::vector<int> types;
  for (int type = 1; type <= v1::Event::Type_MAX; ++type) {
    if (wanted(static_cast<v1::Event::Type>(type))) types.push_back(type);
  }
  return types;
}

}  // namespace

const v1::EventKind& kind_of(v1::Event::Type type) {
  const auto* value = v1::Event::Type_descriptor()->FindValueByNumber(type);
  return value != nullptr ? value->options().GetExtension(v1::kind) : v1::EventKind::default_instance();
}

std::optional<v1::Event::Type> start_of(v1::Event::Type end) {
  v1::Event::Type start{};
  return v1::Event::Type_Parse(kind_of(end).ends(), &start) ? std::optional(start) : std::nullopt;
}

std::optional<v1::Event::Type> end_of(v1::Event::Type start) {
  const auto ends = types_where([&](auto type) { return start_of(type) == start; });
  return ends.empty() ? std::nullopt : std::optional(static_cast<v1::Event::Type>(ends.front()));
}

std::vector<int> types_with_evidence() {
  return types_where([](auto type) { return kind_of(type).evidence(); });
}

v1::Event ended(v1::Event start, Seconds later, const std::string& reason) {
  start.clear_evidence_status();
  v1::Event end = std::move(start);
  end.set_type(end_of(end.type()).value());
  Message& details = *v1::Event::GetReflection()->MutableMessage(
      &end, field_at(*v1::Event::descriptor(), kind_of(end.type()).details()));
  set_number(details, "duration_seconds",
             get_number(details, "duration_seconds").value_or(0) + later.count());
  details.GetReflection()->SetString(&details, field_at(*details.GetDescriptor(), "reason"), reason);
  return end;
}

std::string details_text(const v1::Event& event) {
  const auto* field = v1::Event::descriptor()->FindFieldByNumber(event.details_case());
  return field != nullptr ? v1::Event::GetReflection()->GetMessage(event, field).ShortDebugString() : "";
}

}  // namespace ocelli
