# ocelli cameras add ID URI --settings settings.yaml
# Every value here is the default, so a file needs only those that differ. docs/reference/settings.md gives the limits.
# scripts/reference writes the part between the marks.

# <!-- generated: sample -->

# The picture is shrunk by a whole factor until its longer side has at most this many pixels. 0
# keeps the full size.
max_side: 960

# How many frames a second are analysed. 0 analyses all of them. Frames that others refer to are
# still decoded.
fps: 0

# A convolution of the picture's brightness, applied after shrinking and before everything else.
filter:
  # Which kernel is applied. One of none, gaussian, box, custom.
  kind: none

  # The side of a Gaussian or box kernel, in pixels. It must be odd.
  size: 3

  # The standard deviation of a Gaussian kernel, in pixels. 0 derives it from the size.
  sigma: 0

# The model of the empty scene, against which each frame is compared. Each model reads only its own
# section.
background:
  # Which model is used. Changing it starts the learning again. One of adaptive, mog2, robust.
  model: robust

  # A running mean and threshold for each pixel.
  adaptive:
    # The least change, in gray levels, that makes a pixel foreground. A noisy pixel's own threshold
    # rises above this.
    min_threshold: 15

    # How slowly the background follows a pixel that is background, as a time constant.
    learning_seconds: 8

    # How slowly an object that has stopped fades into the background, as a time constant.
    absorption_seconds: 40

  # OpenCV's BackgroundSubtractorMOG2, on brightness alone and with five modes a pixel. The settings
  # have OpenCV's meanings and defaults, except that shadows are not detected.
  mog2:
    # Over how many frames the model learns.
    history: 500

    # A pixel is background if its squared distance from a background mode, in variances, is below
    # this. Less finds fainter objects.
    var_threshold: 16

    # A pixel further than this from every mode, by the same measure, starts a new mode.
    var_threshold_gen: 9

    # The heaviest modes count as background until their weights sum to this.
    background_ratio: 0.9

    # The variance of a new mode.
    var_init: 15

    # The least variance of a mode.
    var_min: 4

    # The greatest variance of a mode.
    var_max: 75

    # How quickly modes that are seldom seen are dropped. 0 keeps them.
    complexity_reduction: 0.05

    # Counts shadows as background.
    detect_shadows: false

    # A shadow keeps at least this share of the background's brightness.
    shadow_threshold: 0.5

  # The default model.
  robust:
    # A higher value finds fainter objects, and also more that is not an object.
    sensitivity: 0.5

    # The longest that an object that has stopped stays foreground.
    absorption_seconds: 90

    # Counts soft shadows as background.
    detect_shadows: true

# Edge detection, as by cv::Canny with a 3x3 aperture, on the decoded brightness with no range
# conversion.
edges:
  # A gradient above this continues an edge. It must not be above `high`.
  low: 50

  # A gradient above this starts an edge.
  high: 150

  # Measures a gradient by its Euclidean length, in place of the sum of its two parts.
  l2_gradient: false

# Cleans the mask by an opening and then a closing, with squares of side 2 * radius + 1. Sizes are
# in pixels of the shrunk picture.
morphology:
  # Removes specks from the mask. 0 turns that off.
  open_radius: 1

  # Fills gaps in the mask. 0 turns that off.
  close_radius: 2

# When blobs become a motion event.
motion:
  # The share of the picture's pixels that a blob needs in order to count. In the first 2 s of a new
  # background, it needs ten times as much to start an event.
  min_size: 0.0005

  # How long motion must last before an event starts.
  min_duration_seconds: 0.3

  # How long there must be no motion before the event ends.
  gap_seconds: 2

  # Keeps rain, snow, insects and beams of light from starting motion or tracks. Turn it off to
  # watch for flames, sparks or torches.
  ignore_weather_and_light: true

# How objects are followed from frame to frame.
tracking:
  # How long a track lasts after its object was last seen.
  max_unseen_seconds: 2

# Checks that the camera still shows its proper view.
tamper:
  # Reports a view that is covered, defocused or moved.
  enabled: true

  # How long such a view must last before it is reported.
  min_duration_seconds: 5

  # How long one picture must repeat before the camera's state is FROZEN. 0 turns that off.
  frozen_seconds: 20

# How the detector looks at what moves. These have no effect unless the service has a model.
detection:
  # Gives this camera's tracks their classes.
  enabled: true

  # How many frames a second are looked at while something moves.
  fps: 5

  # How sure the detector must be to start a track or to give it a class. Weaker detections only
  # keep a track going.
  min_confidence: 0.4

# <!-- end -->

# A custom kernel:
# filter: {kind: custom, rows: [[0, -1, 0], [-1, 5, -1], [0, -1, 0]]}

# Coordinates run from 0 to 1, from the top left. See docs/how-to/zones-and-schedules.md.
# ignore: [{polygon: [{x: 0, y: 0}, {x: 0.3, y: 0}, {x: 0.3, y: 0.1}]}]
# privacy: [{polygon: [{x: 0.7, y: 0}, {x: 1, y: 0}, {x: 1, y: 0.2}]}]
# zones: [{id: door, polygon: [{x: 0.1, y: 0.2}, {x: 0.5, y: 0.2}, {x: 0.5, y: 0.9}]}]
# A zone also takes min_size, min_duration_seconds and gap_seconds.
# lines: [{id: gate, start: {x: 0.5, y: 0}, end: {x: 0.5, y: 1}, direction: both}]
