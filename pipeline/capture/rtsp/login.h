#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/capture/login_limiter.h"
#include "pipeline/capture/rtsp/message.h"

namespace ocelli::rtsp {

// Signs one connection's requests: Basic, and Digest with MD5 or SHA-256, with or without qop. It tries a
// wrong password once with each hash that it is given, since cameras lock. One thread at a time.
class Login {
 public:
  Login(std::string user, std::string password) : user_(std::move(user)), password_(std::move(password)) {}

  bool has_credentials() const { return !user_.empty() || !password_.empty(); }

  bool challenged() const { return challenge_.strength > 0; }
  bool refused() const { return refused_; }

  // Whether the camera offers Digest with both hashes.
  bool has_choice() const;
  // Those to try in turn, in place of the stronger alone.
  void choose(std::vector<DigestHash> hashes);
  // The one that it has come to, of those chosen.
  std::optional<DigestHash> hash() const;

  // The Authorization header's value, once the camera has challenged.
  std::string sign(const std::string& method, const std::string& uri);
  // Hears every reply. True if the request should be signed anew and sent again; never after a failed login.
  bool should_retry(const Message& reply);

 private:
  using Fields = std::map<std::string, std::string>;
  struct Challenge {
    int strength = 0;                // 0 for none that we can answer
    std::optional<DigestHash> hash;  // none for Basic
    Fields fields;
  };

  static std::vector<Challenge> challenges_in(const Message& reply);
  Challenge best_challenge() const;
  void hear_acceptance(const Message& reply);
  bool hear_challenge(const Message& reply);
  std::string digest_answer(const std::string& method, const std::string& uri);

  const std::string user_;
  const std::string password_;
  std::vector<Challenge> offered_;
  std::vector<DigestHash> hashes_;  // left to try
  Challenge challenge_;
  unsigned uses_ = 0;      // of the challenge's nonce
  int stale_nonces_ = 0;   // in a row
  bool accepted_ = false;  // the latest request
  bool ever_accepted_ = false;
  bool refused_ = false;
};

}  // namespace ocelli::rtsp
