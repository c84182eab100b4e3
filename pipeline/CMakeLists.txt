pkg_check_modules(gstreamer REQUIRED IMPORTED_TARGET GLOBAL
  gstreamer-1.0 gstreamer-base-1.0 gstreamer-video-1.0 gstreamer-rtsp-1.0 gstreamer-sdp-1.0 gio-2.0)
pkg_check_modules(still_images REQUIRED IMPORTED_TARGET libpng libjpeg)
pkg_check_modules(http_cameras REQUIRED IMPORTED_TARGET libcurl>=7.84)
pkg_check_modules(time_zones REQUIRED IMPORTED_TARGET absl_time)

ocelli_layer(pipeline)
target_link_libraries(ocelli_pipeline
  PUBLIC ocelli_vision
  PRIVATE PkgConfig::gstreamer PkgConfig::http_cameras PkgConfig::still_images $<LINK_ONLY:PkgConfig::time_zones> spdlog::spdlog opencv)
include(capacity/embed.cmake)
