#pragma once

#include <string>

namespace ocelli {

// Measures what YAML text would expand to, without expanding it: aliases can make a small file endless.
// Throws YAML::Exception, with the place, for text that is past a limit or is not YAML.
void check_yaml_limits(const std::string& text);

}  // namespace ocelli
