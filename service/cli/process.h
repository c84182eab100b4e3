#pragma once

#include <functional>

#include "vision/time.h"

// What belongs to the process as a whole: its log, limits and signals. Any thread may call these.
namespace ocelli::cli {

// Sends the log to standard error, and raises the limit on descriptors, of which a camera takes several.
void prepare_process();

// From now on SIGINT and SIGTERM end the process at once with code 0, for while there is nothing to save.
void exit_on_signal();
// From now on they only ask for a stop.
void stop_on_signal();
// From now on SIGHUP is only noted, for wait_until_stopped().
void survive_hangups();
// A peer that hangs up makes a write fail, rather than end the process.
void survive_broken_pipes();

// Ends the process with this code after `limit`, whatever it is then waiting for.
void exit_within(Seconds limit, int code);

void request_stop();
bool stop_requested();
// Whether it was asked for more than once.
bool stop_repeated();
// Whether a stop was asked for in time.
bool wait_for_stop(Seconds limit);
// Returns once a stop is asked for, and meanwhile calls `on_hangup` after each SIGHUP.
void wait_until_stopped(const std::function<void()>& on_hangup);

}  // namespace ocelli::cli
