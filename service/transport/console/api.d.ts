// What the console reads of proto/ocelli/v1, in Protobuf's JSON: 64-bit integers are strings, bytes are base64,
// and only messages and `optional` fields can be absent.
declare namespace Api {
  interface Point { x: number; y: number }
  interface Size { width: number; height: number }
  interface Box extends Point, Size {}
  interface Track { id: string; box: Box; class: string; label: string; confidence: number }
  interface Area { polygon: Point[] }
  interface Zone extends Area {
    id: string; min_duration_seconds?: number; gap_seconds?: number; classes?: string[]; sensitivity?: number;
  }
  interface Line { id: string; start: Point; end: Point; direction?: string; classes?: string[] }
  interface Analysis { ignore?: Area[]; privacy?: Area[]; zones?: Zone[]; lines?: Line[] }
  interface Period { days: string[]; start: string; end: string }
  interface Schedule { time_zone: string; periods: Period[] }
  interface Crossings {
    forward: string;
    backward: string;
    forward_by_class: Record<string, string>;
    backward_by_class: Record<string, string>;
  }
  interface RealTime { verdict: string; reason: string; latency_p99_seconds: number }
  interface VideoStream { codec: string; size?: Size; analysis_size?: Size; fps: number; bits_per_second: number }
  interface MainStream { state: string; state_reason: string; state_time?: string; stream?: VideoStream }

  interface Camera {
    name: string;
    uri: string;
    main_uri: string;
    main_stream?: MainStream;
    user: string;
    password_set: boolean;
    analysis?: Analysis;
    effective_analysis?: Analysis;
    paused: boolean;
    schedule?: Schedule;
    labels: Record<string, string>;
    evidence?: { picture?: boolean; clip?: boolean };
    etag: string;
    state: string;
    state_reason: string;
    state_time?: string;
    stream?: VideoStream;
    active_device: string;
    active_decoder_reason: string;
    route: string;
    motion: boolean;
    frames?: { analyzed: string; dropped: string; shed: string };
    real_time?: RealTime;
    armed: boolean;
    tampering: string;
    crossings: Record<string, Crossings>;
    occupancy: Record<string, number>;
    occupancy_by_class: Record<string, { classes: Record<string, number> }>;
    looks?: { made: string; missed: string };
    warnings: string[];
    node_selector: Record<string, string>;
    worker: string;
  }

  interface Picture { mime_type: string; data: string }
  interface Snapshot extends Picture {
    layers: (Picture & { kind: string })[];
    time: string;
    size: Size;
    stream: string;
    stream_reason: string;
    source_size: Size;
    boxes: Box[];
    tracks: Track[];
  }
  interface Activity { size?: Size; cells: number[]; observed_seconds: number; suggested_ignore: Area[] }

  interface Event {
    id: string;
    camera: string;
    type: string;
    time: string;
    motion?: { boxes: Box[]; tracks: Track[]; duration_seconds: number; reason: string };
    state_change?: { state: string; reason: string };
    visit?: { zone: string; track?: Track; duration_seconds: number; reason: string };
    crossing?: { line: string; direction: string; track?: Track };
    scene_change?: { reason: string };
    tampering?: { kind: string; duration_seconds: number; reason: string };
    evidence_status: EvidenceStatus[];
  }
  interface Stretch { start_time: string; end_time: string }
  interface EvidenceStatus extends Partial<Stretch> {
    kind: string; state: string; reason: string; stream: string; path: string;
  }
  interface Export { part: { size_bytes: string }; kept: Stretch[]; gaps: (Stretch & { reason: string })[] }

  interface Fit { total_cameras: number; additional_cameras: number; bottleneck: string }
  interface Resource {
    resource: string;
    unit: string;
    used: number;
    limit: number;
    per_camera: number;
    utilization_ratio?: number;
    limit_is_lower_bound: boolean;
  }
  interface Capacity {
    profile: string;
    main_profile: string;
    decoder: string;
    at_limit?: Fit;
    with_headroom?: Fit;
    headroom_ratio: number;
    basis: string;
    resources: Resource[];
    notes: string[];
  }
  interface Device {
    name: string;
    kind: string;
    display_name: string;
    alias: string;
    driver_version: string;
    threads: number;
    decode_engines: number;
    no_hardware_decoding_reason: string;
    memory_bytes: string;
    cameras: number;
    streaming_cameras: number;
    parked_cameras: number;
    shed_cameras: number;
    exhausted_resource: string;
    real_time?: RealTime;
    capacity: Capacity;
    draining: boolean;
    detector?: { model: string };
    worker: string;
  }
  interface FleetCapacity { at_limit: Fit; with_headroom: Fit; unreachable: string[] }
  interface Fleet { leader: string; workers: number; needed_workers: number; pending_cameras: number; problem: string }

  interface System {
    version: string;
    caller: string;
    role: string;
    storage?: {
      problem: string; database_bytes: string; evidence_bytes: string; oldest_event_time?: string; cut_short_by: string;
    };
    sinks: { id: string; kind: string; problem: string; undelivered_events: string; set_aside_events: string }[];
    fleet?: Fleet;
  }

  interface Replies {
    AcceptView: Camera;
    BatchGetThumbnails: { thumbnails: { camera: string; jpeg: string }[] };
    CreateCamera: Camera;
    DeleteEvidence: object;
    DeleteCamera: object;
    ExportVideo: Export;
    GetActivity: Activity;
    GetCamera: Camera;
    GetCapacity: { devices: Device[]; fleet?: FleetCapacity };
    GetSnapshot: Snapshot;
    GetSystem: System;
    ListCameras: { cameras: Camera[]; next_page_token: string };
    ListEvents: { events: Event[]; next_page_token: string; unreachable: string[] };
    UpdateCamera: Camera;
  }
}

// What a page is given. Its signal fires when the page is left.
interface Page {
  root: HTMLElement;
  signal: AbortSignal;
  admin: boolean;
  query: URLSearchParams;
}

type Tone = 'good' | 'warning' | 'bad' | 'accent' | 'neutral';
type Content = Node | string | false | null | undefined | Content[];
