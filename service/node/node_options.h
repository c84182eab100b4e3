#pragma once

#include <filesystem>
#include <functional>

#include "pipeline/calibration/capacity_options.h"
#include "pipeline/engine/engine.h"
#include "service/model/configured_camera.h"
#include "service/node/admission_control.h"
#include "service/outputs/evidence/evidence_options.h"
#include "service/store/search_options.h"

namespace ocelli {

struct NodeOptions {
  EngineOptions engine;
  CapacityOptions capacity;
  AdmissionOptions admission;
  EvidenceOptions evidence;
  SearchOptions search;
  ConfiguredCameras cameras;
  std::filesystem::path media_root;              // empty allows no file as a camera
  std::filesystem::path secrets;                 // empty allows an API caller no password file
  std::filesystem::path views;                   // a folder
  bool worker = false;                           // only a fleet changes its cameras
  std::function<void(const Error&)> on_failure;  // of a device; called once for each, on its engine's thread
};

}  // namespace ocelli
