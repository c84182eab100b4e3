#include "service/model/json.h"

#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

#include "ocelli/v1/camera.pb.h"

namespace ocelli::testing {
namespace {

TEST(Json, ALongListReadsAsIfItWerePrintedAtOnce) {
  v1::ListCamerasResponse list;
  list.set_next_page_token("[]");
  for (int i = 0; i < 300; ++i) {
    list.add_cameras()->set_uri("\"cameras\":[]\n" + std::string(1000, 'x'));
  }
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  for (const bool indented : {false, true}) {
    options.add_whitespace = indented;
    std::string expected;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(list, &expected, options).ok());
    EXPECT_TRUE(to_json(list, indented ? JsonLayout::indented : JsonLayout::one_line) ==
                expected + (indented ? "" : "\n"));
  }
}

}  // namespace
}  // namespace ocelli::testing
