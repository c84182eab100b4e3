#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/conformance/harness/script.h"

namespace ocelli::testing {

// The fixture of every conformance test. The process opens one device and keeps it to the end.
class Conformance : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  static Device& device();
  // Plays the scripts together and judges every result with an Oracle.
  void expect_conforming(const std::vector<Script>& scripts);
  // Fails the test unless `findings` is empty. Only the first few failures are printed in full.
  void expect_none(const std::string& findings, const std::string& where);

 private:
  int judged_ = 0;
  int failed_ = 0;
  std::string unprinted_;
};

}  // namespace ocelli::testing
