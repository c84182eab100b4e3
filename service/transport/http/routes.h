#pragma once

#include "service/transport/http/http_server.h"
#include "service/transport/http/seating.h"

namespace ocelli {

class Gate;

// Reads one request from the seat's socket, and answers it.
void serve_request(Seating::Seat& seat, const HttpPages& pages, const Gate& gate, const Address& listener);

}  // namespace ocelli
