"""The name of every file in a job's folder."""

# Any job's
STATUS = "status.json"
LOG = "job.log"
LOCK = "job.lock"
LAUNCH_LOCK = "launch.lock"
STOP = "stop"

# A training job's
METRICS = "metrics.jsonl"
CHECKPOINT = "checkpoint.safetensors"
