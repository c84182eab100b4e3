#include "service/model/event_kinds.h"

#include <gmock/gmock.h>

#include <utility>

#include "service/model/convert.h"
#include "service/model/fields.h"
#include "service/model/text.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

using ::testing::IsSupersetOf;

// GCC and Clang both spell out the argument: "[... value = ocelli::EventType::zone_left...]", or for a number
// that is no enumerator, a cast.
template <auto value>
std::string enumerator_name() {
  std::string name = __PRETTY_FUNCTION__;
  name.erase(0, name.find("value = "));
  name.erase(name.find_first_of(";]"));
  return name.find('(') == std::string::npos ? name.substr(name.rfind(':') + 1) : "";
}

template <typename Enum, int... numbers>
std::vector<std::string> enumerator_names(std::integer_sequence<int, numbers...> /*numbers*/) {
  std::vector<std::string> names = {enumerator_name<static_cast<Enum>(numbers)>()...};
  std::erase(names, "");
  return names;
}

template <typename Enum>
std::vector<std::string> plain_names() {
  return enumerator_names<Enum>(std::make_integer_sequence<int, 64>());
}

template <typename ProtoEnum>
std::vector<std::string> proto_names() {
  const auto& type = *google::protobuf::GetEnumDescriptor<ProtoEnum>();
  std::vector<std::string> names;
  for (int number = 1; number < type.value_count(); ++number) {
    names.push_back(lower_case(type.FindValueByNumber(number)->name()));
  }
  return names;
}

TEST(Enums, ListTheirProtosValuesInOrder) {
  EXPECT_EQ(plain_names<EventType>(), proto_names<v1::Event::Type>());
  EXPECT_EQ(plain_names<TamperKind>(), proto_names<v1::Tampering::Kind>());
  EXPECT_EQ(plain_names<Verdict>(), proto_names<v1::RealTime::Verdict>());
  EXPECT_EQ(plain_names<Basis>(), proto_names<v1::Capacity::Basis>());
  EXPECT_EQ(plain_names<FilterKind>(), proto_names<v1::Filter::Kind>());
  EXPECT_EQ(plain_names<BackgroundModel>(), proto_names<v1::Background::Model>());
  EXPECT_EQ(plain_names<Direction>(), proto_names<v1::Line::Direction>());
  EXPECT_EQ(plain_names<ObjectClass>(), proto_names<v1::Object::Class>());
  EXPECT_EQ(plain_names<RtspTransport>(), proto_names<v1::Camera::Transport>());

  auto decoders = proto_names<v1::Camera::Decoder>();
  std::ranges::replace(decoders, std::string("auto"), std::string("automatic"));  // a keyword
  EXPECT_EQ(plain_names<DecoderChoice>(), decoders);
  auto states = proto_names<v1::Camera::State>();
  states.pop_back();  // only a fleet's controller knows PENDING
  EXPECT_EQ(plain_names<CameraState>(), states);
}

TEST(EventKinds, EachHasItsDetailsAndFamilyAndCanEndWhatItNames) {
  for (int number = 0; number < v1::Event::Type_MAX; ++number) {
    v1::Event event = to_message(Event{.type = static_cast<EventType>(number)});
    const v1::Event::Type type = event.type();
    SCOPED_TRACE(v1::Event::Type_Name(type));
    const auto* details = v1::Event::descriptor()->FindFieldByNumber(event.details_case());
    EXPECT_EQ(details != nullptr ? details->name() : "", kind_of(type).details());
    EXPECT_NE(kind_of(type).family(), v1::EventKind::FAMILY_UNSPECIFIED);
    if (kind_of(type).ends().empty()) continue;
    event.set_type(start_of(type).value());
    EXPECT_EQ(kind_of(event.type()).details(), kind_of(type).details());
    EXPECT_EQ(ended(event, {}, "why").type(), type);
  }
}

TEST(EventKinds, AnEndKeepsItsStartsDetails) {
  const v1::Event start = Text{R"(type: ZONE_ENTERED visit {zone: "porch" duration_seconds: 1})"};
  const v1::Event end = ended(start, Seconds(2), "stopped");
  EXPECT_EQ(end.type(), v1::Event::ZONE_LEFT);
  EXPECT_EQ(details_text(end), R"(zone: "porch" duration_seconds: 3 reason: "stopped")");
  EXPECT_FALSE(end_of(v1::Event::LINE_CROSSED) || start_of(v1::Event::ZONE_ENTERED));
}

TEST(EventKinds, EvidenceIsKeptOfWhatStartsSomething) {
  const auto types = types_with_evidence();
  EXPECT_THAT(types,
              IsSupersetOf({v1::Event::MOTION_STARTED, v1::Event::ZONE_ENTERED, v1::Event::LINE_CROSSED,
                            v1::Event::SCENE_CHANGED, v1::Event::TAMPER_STARTED}));
  for (const int type : types) {
    EXPECT_FALSE(start_of(static_cast<v1::Event::Type>(type)) || type == v1::Event::CAMERA_STATE_CHANGED);
  }
}

TEST(EventKinds, ATypeOfALaterVersionHasNoOptions) {
  EXPECT_EQ(kind_of(static_cast<v1::Event::Type>(1000)).ByteSizeLong(), 0);
}

}  // namespace
}  // namespace ocelli::testing
