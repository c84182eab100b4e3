#pragma once

#include <string>

#include "ocelli/v1/search.pb.h"
#include "pipeline/scene/search/moments.h"

// What a search asks for, and the parts of its pages, for one machine and for a fleet alike.
namespace ocelli {

// With the period that is left at its page. Throws invalid_argument for a request that is wrong.
search::Query query_of(const v1::SearchMomentsRequest& request, UtcTime now);

// The token of the page that starts this period, and the other way round. It holds the period's end too, as a
// request that gives none means the time of its first page.
std::string search_page_token(const v1::SearchMomentsRequest& request, search::Period rest);
search::Period rest_of_search(const v1::SearchMomentsRequest& request, const std::string& token);

google::protobuf::Timestamp timestamp_of(std::int64_t second);
v1::SearchMomentsResponse::Gap to_gap(search::Period period);
// Without its evidence.
v1::Moment to_message(const search::Moment& moment);

}  // namespace ocelli
