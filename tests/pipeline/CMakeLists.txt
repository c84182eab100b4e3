ocelli_tests(pipeline_tests LABEL unit LINK ocelli_pipeline ocelli_cpu PkgConfig::gstreamer)
