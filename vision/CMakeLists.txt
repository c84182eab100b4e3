ocelli_layer(vision)
ocelli_use_headers(ocelli_vision standard_headers)
target_link_libraries(ocelli_vision PUBLIC fmt::fmt Threads::Threads)
