ocelli_tests(bench_tests LABEL unit LINK ocelli_bench_parts)

# The real program on a small part of its work, and then its JSON through the script.
set(json ${CMAKE_CURRENT_BINARY_DIR}/bench.json)
add_test(NAME Bench.MeasuresTheCpu
  COMMAND ocelli_bench --parts cameras --rows cpu-all,opencv-cpu --sizes 320x240 --seconds 0.01 --json ${json})
add_test(NAME Bench.ResultsBecomeTables COMMAND ${PROJECT_SOURCE_DIR}/bench/plot.py ${json})
add_test(NAME Bench.DecodesAGivenClipWithGStreamer
  COMMAND ocelli_bench --parts decoding --rows libav --seconds 0.01 --json ${CMAKE_CURRENT_BINARY_DIR}/decoding.json
    --decode ${PROJECT_SOURCE_DIR}/pipeline/calibration/samples/h264_small_reordered.mkv)
set_tests_properties(Bench.DecodesAGivenClipWithGStreamer PROPERTIES LABELS unit
  PASS_REGULAR_EXPRESSION "libav h264_small_reordered copied: [0-9]+ cameras")
set_tests_properties(Bench.MeasuresTheCpu PROPERTIES LABELS unit FIXTURES_SETUP bench_json)
set_tests_properties(Bench.ResultsBecomeTables PROPERTIES LABELS unit FIXTURES_REQUIRED bench_json
  PASS_REGULAR_EXPRESSION "CPU, all threads . [0-9][^\n]*\n. OpenCV MOG2, all threads . [0-9]")
