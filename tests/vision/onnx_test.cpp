#include "vision/network/onnx.h"

#include <gmock/gmock.h>

#include "tests/networks/random_network.h"
#include "tests/support/temp_dir.h"
#include "tests/support/tiny_network.h"
#include "vision/error.h"
#include "vision/network/network.h"

namespace ocelli::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string refusal_of(const std::function<void()>& load) {
  try {
    load();
  } catch (const Error& error) {
    return error.what();
  }
  return "it was taken";
}

std::string refusal_after(const std::function<void(onnx::ModelProto&)>& change) {
  onnx::ModelProto model = RandomNetwork(1).model;
  change(model);
  return refusal_of([&] { parse_network(model.SerializeAsString(), "models/mine.onnx"); });
}

onnx::NodeProto& first(onnx::ModelProto& model, const std::string& type) {
  return *std::ranges::find(*model.mutable_graph()->mutable_node(), type, &onnx::NodeProto::op_type);
}

onnx::AttributeProto& attribute(onnx::NodeProto& node, const std::string& name) {
  return *std::ranges::find(*node.mutable_attribute(), name, &onnx::AttributeProto::name);
}

onnx::TensorProto& first_weights(onnx::ModelProto& model) {
  return *model.mutable_graph()->mutable_initializer(0);
}

onnx::TensorShapeProto& input_shape(onnx::ModelProto& model) {
  return *model.mutable_graph()->mutable_input(0)->mutable_type()->mutable_tensor_type()->mutable_shape();
}

TEST(Onnx, AFileGivesItsNameSizeAndLabels) {
  const TempDir folder;
  const auto network = load_network(folder.write("tiny.onnx", tiny_model()));
  EXPECT_EQ(network->name, "tiny.onnx");
  EXPECT_EQ(network->input, (Size{192, 192}));
  ASSERT_EQ(network->labels.size(), 80U);
  EXPECT_EQ(network->labels[7].name, "truck");
  EXPECT_EQ(network->labels[7].kind, ObjectClass::vehicle);
  EXPECT_EQ(network->labels[77].name, "teddy bear");
  EXPECT_EQ(network->labels[77].kind, ObjectClass::unknown);
}

TEST(Onnx, AnOpenSizeIsTakenAs416) {
  onnx::ModelProto model = RandomNetwork(2).model;
  for (const int axis : {0, 2, 3}) input_shape(model).mutable_dim(axis)->set_dim_param("any");
  EXPECT_EQ(parse_network(model.SerializeAsString(), "open.onnx")->input, (Size{416, 416}));
}

TEST(Onnx, FilesThatAreMissingDamagedOrHugeAreRefusedByName) {
  const TempDir folder;
  const auto refusal = [](const std::filesystem::path& file) {
    return refusal_of([&] { load_network(file); });
  };
  EXPECT_THAT(refusal(folder / "none.onnx"), AllOf(HasSubstr("none.onnx"), HasSubstr("No such file")));
  EXPECT_THAT(refusal(folder.path()), HasSubstr("Is a directory"));
  const std::string whole = tiny_model();
  for (const std::string& bytes :
       {std::string(), std::string("<html>404"), whole.substr(0, whole.size() / 2)})
    EXPECT_THAT(refusal(folder.write("bad.onnx", bytes)), AllOf(HasSubstr("bad.onnx"), HasSubstr("damaged")));
  std::filesystem::resize_file(folder / "bad.onnx", max_model_bytes + 1);
  EXPECT_THAT(refusal(folder / "bad.onnx"), HasSubstr("too large: 513 MiB, and the most is 512"));
}

TEST(Onnx, WhatNoDeviceRunsIsRefusedByName) {
  using Model = onnx::ModelProto;
  EXPECT_THAT(refusal_after([](Model& m) { first(m, "MaxPool").set_op_type("Soft\nmax"); }),
              AllOf(HasSubstr("models/mine.onnx"), HasSubstr("the operator \"Soft\\nmax\"")));
  EXPECT_THAT(refusal_after([](Model& m) { first(m, "Conv").set_domain("com.example"); }),
              HasSubstr("com.example.Conv"));
  EXPECT_THAT(refusal_after([](Model& m) { attribute(first(m, "Conv"), "pads").set_ints(0, 0); }),
              AllOf(HasSubstr("Conv node \"Conv_"), HasSubstr("not padded by half")));
  EXPECT_THAT(refusal_after([](Model& m) { attribute(first(m, "Conv"), "group").set_i(2); }),
              HasSubstr("is not depthwise"));
  EXPECT_THAT(refusal_after([](Model& m) { attribute(first(m, "Resize"), "mode").set_s("linear"); }),
              HasSubstr("repeating pixels"));
  EXPECT_THAT(refusal_after([](Model& m) { first(m, "Add").set_op_type("Mul"); }), HasSubstr("Mul node"));
  EXPECT_THAT(refusal_after([](Model& m) { m.mutable_graph()->mutable_node()->RemoveLast(); }),
              HasSubstr("output is not that of YOLOX"));
  EXPECT_THAT(refusal_after([](Model& m) { input_shape(m).mutable_dim(2)->set_dim_value(1 << 30); }),
              HasSubstr("sides of up to 1280"));
  EXPECT_THAT(refusal_after([](Model& m) { first_weights(m).set_data_type(onnx::TensorProto::INT8); }),
              HasSubstr("not 32-bit floats"));
}

TEST(Onnx, DamagedWeightsAreRefused) {
  using Model = onnx::ModelProto;
  EXPECT_THAT(refusal_after([](Model& m) { first_weights(m).mutable_raw_data()->resize(40); }),
              HasSubstr("does not fill its shape"));
  EXPECT_THAT(refusal_after([](Model& m) { first_weights(m).mutable_raw_data()->replace(0, 4, 4, '\xff'); }),
              HasSubstr("is no number"));
  EXPECT_THAT(refusal_after([](Model& m) { first_weights(m).set_name("other"); }),
              HasSubstr("no earlier node makes"));
}

TEST(Onnx, LabelsMustFitTheClassesAndNameSomethingToWatchFor) {
  const auto with_labels = [](const std::string& labels) {
    return refusal_after(
        [&](onnx::ModelProto& model) { model.mutable_metadata_props(0)->set_value(labels); });
  };
  EXPECT_THAT(with_labels(""), HasSubstr("3 classes, not COCO's 80"));
  EXPECT_THAT(with_labels("person,car"), HasSubstr("3 classes and 2 labels"));
  EXPECT_THAT(with_labels("person,c\tar,dog"), HasSubstr("label number 2"));
  EXPECT_THAT(with_labels("cup,fork,knife"), HasSubstr("none of its labels"));
}

}  // namespace
}  // namespace ocelli::testing
