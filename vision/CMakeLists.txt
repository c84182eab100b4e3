ocelli_layer(vision)
target_link_libraries(ocelli_vision PUBLIC fmt::fmt Threads::Threads)
