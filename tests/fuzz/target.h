#pragma once

#include <map>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace ocelli::fuzz {

// It may take any bytes or throw an Error. Anything else is a bug.
using Parser = void (*)(const std::string& input);

// Feeds each input to a parser, or to several small ones of one kind of input. Its first inputs are the files
// in seeds/NAME.
class Target {
 public:
  Target(const char* name, Parser parser) : Target(name, std::vector{parser}) {}
  Target(const char* name, std::vector<Parser> parsers);

  static const std::map<std::string, const Target*>& all();
  const std::vector<Parser>& parsers() const { return parsers_; }

 private:
  std::vector<Parser> parsers_;
};

// False if the parser refuses the input.
bool takes(Parser parser, const std::string& input);

// The path of a file in memory that holds the input, until the next call.
std::string file_of(const std::string& input);

// Aborts unless it holds.
void require(bool property, std::source_location place = std::source_location::current());

// For a parser that takes several inputs. There is always one part.
std::vector<std::string> split(std::string_view input, std::string_view separator);

}  // namespace ocelli::fuzz
