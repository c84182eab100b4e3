#include "service/transport/access/users.h"

#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <cctype>
#include <iomanip>
#include <map>
#include <sstream>

#include "service/model/text.h"
#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::size_t min_token_bytes = 16;
constexpr std::size_t max_token_bytes = 512;
constexpr std::size_t max_name_bytes = 256;
constexpr std::size_t max_users = 1000;
constexpr std::size_t max_mistakes = 20;

[[noreturn]] void refuse(const std::string& problem) {
  throw Error(ErrorCode::invalid_argument, problem);
}

// Up to a comment. A word in double quotes may hold spaces.
std::vector<std::string> words_of(const std::string& line) {
  std::istringstream stream(line);
  std::vector<std::string> words;
  for (std::string word; (stream >> std::ws).good() && stream.peek() != '#';) {
    if (!(stream >> std::quoted(word))) refuse("a quote is not closed");
    words.push_back(word);
  }
  return words;
}

Role role_of(const std::string& word) {
  if (lower_case(word) == "viewer") return Role::viewer;
  if (lower_case(word) == "admin") return Role::admin;
  refuse("the second word must be the role, viewer or admin");
}

// Takes the words `label:KEY=VALUE` off the end. No token has a colon.
CameraScope take_scope(std::vector<std::string>& words) {
  constexpr std::string_view prefix = "label:";
  std::map<std::string, std::set<std::string>> values;
  for (; words.size() > 2 && lower_case(words.back()).starts_with(prefix); words.pop_back()) {
    const std::string label = words.back().substr(prefix.size());
    const auto equals = label.find('=');
    if (equals == 0 || equals == std::string::npos || printable(label) != label)
      refuse("a limit is written as label:KEY=VALUE, in double quotes if it holds a space");
    values[label.substr(0, equals)].insert(label.substr(equals + 1));
  }
  CameraScope scope;
  for (auto& [key, allowed] : values) scope.conditions.push_back({key, std::move(allowed)});
  return scope;
}

}  // namespace

std::string token_problem(std::string_view token) {
  if (token.size() < min_token_bytes || token.size() > max_token_bytes) {
    return fmt::format("must have {} to {} characters; 'openssl rand -hex 32' makes one", min_token_bytes,
                       max_token_bytes);
  }
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-._~+/=").find(static_cast<char>(c)) != std::string::npos;
  };
  return std::all_of(token.begin(), token.end(), allowed) ? "" : "may hold only letters, digits and -._~+/=";
}

Users::Users(std::string_view text, const std::string& source) {
  std::istringstream lines{std::string(text)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    try {
      if (const auto words = words_of(line); !words.empty()) add(words);
    } catch (const Error& error) {
      if (mistakes_.size() < max_mistakes)
        mistakes_.push_back(fmt::format("{}, line {}: {}", source, number, error.what()));
    }
  }
}

void Users::add(std::vector<std::string> words) {
  const CameraScope scope = take_scope(words);
  if (words.size() != 2 && words.size() != 3) {
    refuse(
        "a user is written as NAME ROLE TOKEN, or as NAME ROLE for a client certificate, and then any "
        "label:KEY=VALUE");
  }
  if (size() == max_users) refuse(fmt::format("there may be at most {} users", max_users));
  const Caller caller{words[0], role_of(words[1]), scope};
  if (caller.name.empty() || caller.name.size() > max_name_bytes || printable(caller.name) != caller.name) {
    refuse(
        fmt::format("the name must be 1 to {} bytes of UTF-8, without control characters", max_name_bytes));
  }
  // Of two lines for one credential, the later may be meant to take rights away.
  const auto refuse_second = [&](Caller& first, const char* problem) {
    first.role = std::min(first.role, caller.role);
    std::ranges::copy(scope.conditions, std::back_inserter(first.scope.conditions));
    refuse(problem);
  };
  if (words.size() == 2) {
    const auto first = std::ranges::find(certified_, caller.name, &Caller::name);
    if (first != certified_.end()) refuse_second(*first, "this certificate is listed twice");
    return certified_.push_back(caller);
  }
  if (const auto problem = token_problem(words[2]); !problem.empty()) refuse("the token " + problem);
  const auto first = std::ranges::find(tokens_, digest_of(words[2]), &Token::digest);
  if (first != tokens_.end()) refuse_second(first->caller, "this token is listed twice");
  tokens_.push_back({digest_of(words[2]), caller});
}

std::optional<Caller> Users::with_token(std::string_view token) const {
  const auto digest = digest_of(token);
  const Caller* found = nullptr;
  for (const auto& known : tokens_) {
    if (CRYPTO_memcmp(known.digest.data(), digest.data(), digest.size()) == 0) found = &known.caller;
  }
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::optional<Caller> Users::with_pass(const Pass& pass) const {
  const auto found =
      std::ranges::find_if(tokens_, [&](const Token& known) { return is_good(pass, known.digest); });
  return found != tokens_.end() ? std::optional(Caller{found->caller.name, Role::viewer, found->caller.scope})
                                : std::nullopt;
}

std::optional<Caller> Users::with_certificate(std::string_view common_name) const {
  const auto found = std::find_if(certified_.begin(), certified_.end(),
                                  [&](const Caller& caller) { return caller.name == common_name; });
  return found != certified_.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace ocelli
