#pragma once

#include <gst/rtsp/gstrtspmessage.h>

#include <map>
#include <string>

namespace ocelli {

// Signs one connection's RTSP requests: Basic, and Digest with MD5 or SHA-256, with or without qop. rtspsrc's
// own login knows neither SHA-256 nor qop, and tries a wrong password eight times, which locks cameras. One
// thread at a time.
class RtspLogin {
 public:
  RtspLogin(std::string user, std::string password)
      : user_(std::move(user)), password_(std::move(password)) {}

  bool has_credentials() const { return !user_.empty(); }

  bool challenged() const { return challenge_.strength > 0; }

  // Does nothing until the camera has asked for a login.
  void sign(GstRTSPMessage* request);
  // Hears every reply. True if the request should be signed anew and sent again; never after a failed login.
  bool should_retry(GstRTSPMessage* reply);

 private:
  struct Challenge {
    int strength = 0;  // 0 for none that we can answer
    bool digest = false;
    std::map<std::string, std::string> fields;
  };

  static Challenge strongest_challenge(GstRTSPMessage* reply);
  std::string digest_answer(const std::string& method, const std::string& uri);

  const std::string user_;
  const std::string password_;
  Challenge challenge_;
  unsigned uses_ = 0;  // of the challenge's nonce
  bool accepted_ = false;
};

}  // namespace ocelli
