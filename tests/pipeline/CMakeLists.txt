ocelli_tests_by_folder(pipeline_doubles LABEL unit HEADERS test_headers
  LINK ocelli_pipeline ocelli_cpu ocelli_conformance_harness PkgConfig::gstreamer)
