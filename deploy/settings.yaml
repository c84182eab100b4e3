# ocelli cameras add ID URI --settings settings.yaml
# Every value here is the default, so a file needs only those that differ.

max_side: 960 # 0 keeps the full size
fps: 0 # 0 analyses every frame

filter:
  kind: none # gaussian, box, custom
  size: 3
  sigma: 0
  # rows: [[0, -1, 0], [-1, 5, -1], [0, -1, 0]] # of a custom kernel

background:
  model: robust # adaptive, mog2
  robust:
    sensitivity: 0.5
    absorption_seconds: 90
    detect_shadows: true
  adaptive:
    min_threshold: 15
    learning_seconds: 8
    absorption_seconds: 40
  mog2:
    history: 500
    var_threshold: 16
    var_threshold_gen: 9
    background_ratio: 0.9
    var_init: 15
    var_min: 4
    var_max: 75
    complexity_reduction: 0.05
    detect_shadows: false
    shadow_threshold: 0.5

edges:
  low: 50
  high: 150
  l2_gradient: false

morphology:
  open_radius: 1
  close_radius: 2

motion:
  min_size: 0.0005
  min_duration_seconds: 0.3
  gap_seconds: 2

tracking:
  max_unseen_seconds: 2

tamper:
  enabled: true
  min_duration_seconds: 5
  frozen_seconds: 20

# Coordinates run from 0 to 1, from the top left. See docs/scene.md.
# ignore: [{polygon: [{x: 0, y: 0}, {x: 0.3, y: 0}, {x: 0.3, y: 0.1}]}]
# privacy: [{polygon: [{x: 0.7, y: 0}, {x: 1, y: 0}, {x: 1, y: 0.2}]}]
# zones: [{id: door, polygon: [{x: 0.1, y: 0.2}, {x: 0.5, y: 0.2}, {x: 0.5, y: 0.9}]}]
# A zone also takes min_size, min_duration_seconds and gap_seconds.
# lines: [{id: gate, start: {x: 0.5, y: 0}, end: {x: 0.5, y: 1}, direction: both}]
