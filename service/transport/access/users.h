#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "service/transport/access/pass.h"

namespace ocelli {

// What is wrong with `token`, in words that follow "the token". Empty if nothing is.
std::string token_problem(std::string_view token);

// Those who may call the service.
class Users {
 public:
  // Lines of `NAME ROLE TOKEN`, or of `NAME ROLE` for the client certificate with that common name. Either
  // may end in words `label:KEY=VALUE`, which limit the user to the cameras that have each KEY with one of
  // its values. A line with a mistake is left out, so that it cannot keep the rest of an edit from revoking a
  // token.
  Users(std::string_view text, const std::string& source);

  // The first few, with the source and line, and never with their text, of which any word may be a token.
  const std::vector<std::string>& mistakes() const { return mistakes_; }

  // Takes the same time whichever token matches, and however much of it.
  std::optional<Caller> with_token(std::string_view token) const;
  // As a viewer, whatever the role of the token that it was made from.
  std::optional<Caller> with_pass(const Pass& pass) const;
  std::optional<Caller> with_certificate(std::string_view common_name) const;
  std::size_t size() const { return tokens_.size() + certified_.size(); }

 private:
  struct Token {
    TokenDigest digest;
    Caller caller;
  };

  void add(std::vector<std::string> words);

  std::vector<std::string> mistakes_;
  std::vector<Token> tokens_;
  std::vector<Caller> certified_;
};

}  // namespace ocelli
