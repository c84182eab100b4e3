ocelli_tests(vision_tests LABEL unit LINK ocelli_vision ocelli_test_networks opencv)
