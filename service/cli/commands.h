#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "service/fleet/worker/worker_options.h"
#include "service/model/address.h"
#include "service/model/device_choice.h"
#include "service/transport/grpc/client_security.h"

// What each command is given, as it was typed: an empty string was not given. They print their results, and
// throw when they fail.
namespace ocelli::cli {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Output {
  bool json = false;
};

struct Client : Output {
  std::string server{default_grpc_address};
  ClientSecurity security;
};

// What `serve` and `controller` have in common.
struct ListenerFlags {
  std::string grpc;
  std::string http;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string users_file;
  std::vector<std::string> allowed_hosts;
  bool insecure = false;
  std::vector<std::string> allowed_networks;
  std::string log_level;
};

struct ServeFlags : ListenerFlags {
  std::string config;
  std::string device;
  std::optional<int> gpu;
  std::string state;
  std::string admin_token_file;
  std::string media_root;
  std::string secrets;
  bool no_admission = false;
  bool no_shedding = false;
  bool check = false;
  fleet::WorkerFlags worker;
};
void serve(const ServeFlags& flags, const Output& output, const DeviceOpener& open_device);

struct BackupFlags {
  std::string file;
  std::string config;
  std::string state;
};
void backup(const BackupFlags& flags, const Output& output);
void restore(const BackupFlags& flags, const Output& output);

struct DoctorFlags {
  std::string config;
  std::string device;
  std::string state;
};
void doctor(const DoctorFlags& flags, const Output& output, const DeviceOpener& open_device);

struct HealthFlags {
  std::string http{default_http_address};
  bool ready = false;
};
void check_health(const HealthFlags& flags);

struct AnalyzeFlags {
  std::string input;
  std::string device = "auto";
  int gpu = 0;
  std::string decoder = "auto";
  std::string settings;
  std::string start_time;
  std::string events;
  std::string masks;
  std::string edges;
  std::string tracks;
  std::string video;
};
void analyze(const AnalyzeFlags& flags, const Output& output, const DeviceOpener& open_device);

struct SimulateFlags {
  std::string clip;
  int cameras = 1;
  std::string profile;
  std::string listen = "127.0.0.1:8554";
  double report_seconds = 10;
};
void simulate(const SimulateFlags& flags, const Output& output);

struct CameraFlags {
  std::string id;
  std::string uri;
  std::optional<std::string> user;
  std::string password_file;
  std::string secret;  // the name of a password file of the service's
  bool clear_password = false;
  std::string ca;  // a file
  std::string fingerprint;
  bool clear_tls = false;
  std::vector<std::string> labels;         // KEY=VALUE
  std::vector<std::string> node_selector;  // likewise
  std::string transport;
  std::string decoder;
  std::string settings;
  bool replace = false;                  // all the settings by those of that file
  std::vector<std::string> assignments;  // SETTING=VALUE
  std::optional<int> priority;
  std::string profile;
  bool clear_profile = false;
  std::string device;
  bool unpin = false;
  bool pause = false;
  bool resume = false;
  std::vector<std::string> periods;  // of its schedule
  std::string time_zone;
  bool clear_schedule = false;
  std::vector<std::string> evidence;  // its kinds
  std::optional<double> pre_roll_seconds;
  std::optional<double> post_roll_seconds;
  bool force = false;
  std::string etag;
  bool dry_run = false;
};
void add_camera(const CameraFlags& flags, const Client& client);
void update_camera(const CameraFlags& flags, const Client& client);
void move_camera(const CameraFlags& flags, const Client& client);
void remove_camera(const CameraFlags& flags, const Client& client);
void get_camera(const std::string& id, const Client& client);
void list_cameras(const Client& client);
void list_duplicates(std::optional<double> threshold, const Client& client);

struct CapacityFlags {
  std::string profile;
  std::string settings;
  std::string decoder;
  bool watch = false;
  std::optional<double> interval_seconds;
};
void show_capacity(const CapacityFlags& flags, const Client& client);
void list_devices(const Client& client);
void drain_device(const std::string& device, const Client& client);
void undrain_device(const std::string& device, const Client& client);

struct EventFlags {
  std::vector<std::string> cameras;
  std::vector<std::string> types;
  std::optional<int> limit;
  bool follow = false;
  std::string after;
  std::string since;
  std::string until;
};
void show_events(const EventFlags& flags, const Client& client);

struct SnapshotFlags {
  std::string id;
  std::string kind = "picture";
  std::string output;
};
void save_snapshot(const SnapshotFlags& flags, const Client& client);

struct EvidenceFlags {
  std::string event;
  bool clip = false;
  std::string output;
};
void save_evidence(const EvidenceFlags& flags, const Client& client);

struct DeleteEvidenceFlags {
  std::string event;
  std::string camera;
  std::string since;
  std::string until;
  bool dry_run = false;
};
void delete_evidence(const DeleteEvidenceFlags& flags, const Client& client);

}  // namespace ocelli::cli
