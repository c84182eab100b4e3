#pragma once

#include "vision/time.h"

// What belongs to the process as a whole: its log, limits and signals. Any thread may call these.
namespace ocelli::cli {

// Sends the log to standard error, and raises the limit on descriptors, of which a camera takes several.
void prepare_process();

// From now on SIGINT and SIGTERM end the process at once with code 0, for while there is nothing to save.
void exit_on_signal();
// From now on they only ask for a stop.
void stop_on_signal();
// From now on SIGHUP only ends a wait_for_stop(), and is noted for take_hangup().
void survive_hangups();
// A peer that hangs up makes a write fail, rather than end the process.
void survive_broken_pipes();

// Ends the process with this code after `limit`, whatever it is then waiting for.
void exit_within(Seconds limit, int code);

void request_stop();
bool stop_requested();
// Whether it was asked for more than once.
bool stop_repeated();
// Whether SIGHUP has come since the last call.
bool take_hangup();
// Whether a stop was asked for in time.
bool wait_for_stop(Seconds limit);

}  // namespace ocelli::cli
