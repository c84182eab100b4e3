#pragma once

#include <string>

namespace CLI {
class App;
}

// Both are written from the tree of commands that parses the command line, so they cannot go stale.
namespace ocelli::cli {

std::string manual_page(const CLI::App& program);  // in roff
std::string bash_completion(const CLI::App& program);

}  // namespace ocelli::cli
