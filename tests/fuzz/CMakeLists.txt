option(OCELLI_FUZZ "Build the libFuzzer program, which needs Clang; see scripts/fuzz" OFF)

set(targets target.cpp flag_target.cpp fleet_target.cpp kube_target.cpp
  media_targets.cpp message_targets.cpp onvif_target.cpp stored_target.cpp text_targets.cpp)
set_source_files_properties(stored_target.cpp PROPERTIES
  COMPILE_DEFINITIONS OCELLI_STORED_STATE="${PROJECT_SOURCE_DIR}/tests/end_to_end/stored/1/state")

add_executable(fuzz_tests replay_test.cpp ${targets})
ocelli_use_headers(fuzz_tests service_test_headers)
target_compile_definitions(fuzz_tests PRIVATE OCELLI_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
target_link_libraries(fuzz_tests PRIVATE
  ocelli_service ocelli_test_support ocelli_warnings PkgConfig::gstreamer GTest::gmock_main)
add_test(NAME fuzz.seeds COMMAND fuzz_tests)
set_tests_properties(fuzz.seeds PROPERTIES TIMEOUT 180 LABELS unit)

if(NOT OCELLI_FUZZ)
  return()
endif()

# The parsers and what they call, so that the rest of the program is not built a second time.
set(parsers
  vision/settings.cpp
  pipeline/capture/container.cpp pipeline/capture/network_policy.cpp pipeline/capture/origin.cpp
  pipeline/capture/rtsp_login.cpp pipeline/capture/source.cpp pipeline/decode/reference_frames.cpp
  pipeline/media/bitstream.cpp pipeline/media/gst/graph.cpp pipeline/media/gst/pads.cpp pipeline/media/profile.cpp
  pipeline/media/simulator/feed.cpp pipeline/media/simulator/lateness.cpp pipeline/media/simulator/pacer.cpp
  pipeline/media/simulator/rtsp_session.cpp pipeline/media/simulator/timeline.cpp
  pipeline/media/confined_file.cpp pipeline/media/text_file.cpp pipeline/scene/timetable.cpp
  service/access/hosts.cpp service/access/users.cpp service/api/names.cpp
  service/config/address.cpp service/config/yaml.cpp service/config/yaml_tree.cpp
  service/discovery/onvif_streams.cpp service/discovery/url.cpp service/discovery/xml.cpp
  service/inventory/camera_sheet.cpp service/inventory/columns.cpp service/inventory/csv.cpp
  service/inventory/flat_settings.cpp
  service/messages/convert_settings.cpp service/messages/fields.cpp service/messages/json.cpp
  service/messages/convert_scene.cpp service/messages/text.cpp service/evidence/policy.cpp
  pipeline/capture/certificate.cpp pipeline/capture/rtsp_repairs.cpp
  service/api/camera_fields.cpp service/cli/period_text.cpp service/cli/time_flag.cpp service/config/device_list.cpp
  service/config/sink_config.cpp service/discovery/probe_answer.cpp service/inventory/listing.cpp
  service/messages/convert_results.cpp service/planning/mix_input.cpp service/sinks/webhook_signature.cpp
  service/kube/replies.cpp service/store/database.cpp service/store/draft_file.cpp service/store/run_history.cpp
  pipeline/calibration/named_costs.cpp service/fleet/camera_resource.cpp service/fleet/worker_record.cpp
  service/kube/clock.cpp service/planning/machine_report.cpp service/version.cpp service/fleet/api/positions.cpp
  pipeline/calibration/calibration_cache.cpp pipeline/media/simulator/listener.cpp pipeline/scene/view/view_memory.cpp
  pipeline/scene/view/grid.cpp pipeline/scene/view/heat_map.cpp pipeline/scene/view/look.cpp
  pipeline/scene/view/proper_view.cpp pipeline/scene/view/tamper_watch.cpp service/cli/output.cpp
  service/cli/figures.cpp service/messages/local_zone.cpp service/store/schema.cpp
  service/evidence/store.cpp vision/areas.cpp vision/host.cpp
  tests/sanitizers/glib_names.cpp tests/support/temp_dir.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
set(messages analysis camera config device event inventory plan)
list(TRANSFORM messages REPLACE ".+" ${PROJECT_BINARY_DIR}/generated/ocelli/v1/\\0.pb.cc)
set_source_files_properties(${messages} PROPERTIES GENERATED ON COMPILE_OPTIONS "-O0;-fno-sanitize=all")

pkg_check_modules(fuzzed REQUIRED IMPORTED_TARGET absl_strings absl_time libcrypto protobuf pugixml sqlite3 yaml-cpp)
add_executable(ocelli_fuzz libfuzzer.cpp ${targets} ${parsers} ${messages})
add_dependencies(ocelli_fuzz ocelli_generated)
target_include_directories(ocelli_fuzz PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(ocelli_fuzz PRIVATE ${sanitizers} -O1 -gline-tables-only -ffunction-sections -fdata-sections)
target_compile_definitions(ocelli_fuzz PRIVATE _GLIBCXX_ASSERTIONS OCELLI_VERSION="${PROJECT_VERSION}")
target_link_options(ocelli_fuzz PRIVATE ${sanitizers} LINKER:--gc-sections)
target_link_libraries(ocelli_fuzz PRIVATE PkgConfig::fuzzed PkgConfig::gstreamer fmt::fmt spdlog::spdlog
  ${CSV_LIBRARY})
