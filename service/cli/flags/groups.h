#pragma once

// Each adds one command, with its flags, to the program.
namespace ocelli::cli {

class Program;

// service_flags.cpp: running the service, and looking after it.
void add_serve(Program& program);
void add_controller(Program& program);
void add_backup(Program& program);
void add_doctor(Program& program);
void add_health(Program& program);

// camera_flags.cpp
void add_cameras(Program& program);

// query_flags.cpp: the other commands that call a service.
void add_capacity(Program& program);
void add_devices(Program& program);
void add_events(Program& program);
void add_snapshot(Program& program);
void add_evidence(Program& program);

// tool_flags.cpp: those that need none.
void add_probe(Program& program);
void add_analyze(Program& program);
void add_simulate(Program& program);
void add_discover(Program& program);

}  // namespace ocelli::cli
