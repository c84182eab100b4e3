include(Protocol.cmake)
