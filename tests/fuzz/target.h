#pragma once

#include <map>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace ocelli::fuzz {

// Feeds any bytes to a parser, which may take them or throw an Error. Anything else is a bug. Its first
// inputs are the files in seeds/NAME.
class Target {
 public:
  Target(const char* name, void (*feed)(const std::string& input));

  static const std::map<std::string, const Target*>& all();
  // False if the parser refused the input.
  bool run(const std::string& input) const;

 private:
  void (*feed_)(const std::string& input);
};

// Aborts unless it holds.
void require(bool property, std::source_location place = std::source_location::current());

// For a parser that takes several inputs. There is always one part.
std::vector<std::string> split(std::string_view input, std::string_view separator);

}  // namespace ocelli::fuzz
