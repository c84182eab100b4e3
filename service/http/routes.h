#pragma once

#include "service/http/http_server.h"
#include "service/http/seating.h"

namespace ocelli {

class Gate;

// Reads one request from the seat's socket, and answers it.
void serve_request(Seating::Seat& seat, const HttpPages& pages, const Gate& gate, const Address& listener);

}  // namespace ocelli
