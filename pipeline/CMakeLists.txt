pkg_check_modules(gstreamer REQUIRED IMPORTED_TARGET
  gstreamer-1.0 gstreamer-app-1.0 gstreamer-video-1.0 gstreamer-rtsp-1.0 gstreamer-rtsp-server-1.0)

ocelli_layer(pipeline)
target_link_libraries(ocelli_pipeline PUBLIC ocelli_vision PRIVATE PkgConfig::gstreamer spdlog::spdlog opencv)
