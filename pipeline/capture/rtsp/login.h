#pragma once

#include <map>
#include <string>

#include "pipeline/capture/rtsp/message.h"

namespace ocelli::rtsp {

// Signs one connection's requests: Basic, and Digest with MD5 or SHA-256, with or without qop. It tries a
// wrong password once, since cameras lock. One thread at a time.
class Login {
 public:
  Login(std::string user, std::string password) : user_(std::move(user)), password_(std::move(password)) {}

  bool has_credentials() const { return !user_.empty(); }

  bool challenged() const { return challenge_.strength > 0; }

  // The Authorization header's value, once the camera has challenged.
  std::string sign(const std::string& method, const std::string& uri);
  // Hears every reply. True if the request should be signed anew and sent again; never after a failed login.
  bool should_retry(const Message& reply);

 private:
  using Fields = std::map<std::string, std::string>;
  struct Challenge {
    int strength = 0;  // 0 for none that we can answer
    bool digest = false;
    Fields fields;
  };

  static Challenge strongest_challenge(const Message& reply);
  std::string digest_answer(const std::string& method, const std::string& uri);

  const std::string user_;
  const std::string password_;
  Challenge challenge_;
  unsigned uses_ = 0;  // of the challenge's nonce
  bool accepted_ = false;
  bool refused_ = false;
};

}  // namespace ocelli::rtsp
