ocelli_tests(vision_tests LABEL unit LINK ocelli_vision opencv)
