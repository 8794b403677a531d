"""The name of every file in a run's folder. docs/runs.md says what each holds."""

from htc_core.jobs.layout import CHECKPOINT, LAUNCH_LOCK, LOCK, LOG, METRICS, STATUS, STOP

# A run's
MANIFEST = "manifest.json"
TAXONOMY = "taxonomy.json"
SPLITS = "splits"
POOL = f"{SPLITS}/pool.jsonl"
INDEX = f"{SPLITS}/index.json"
LINEAGE = "lineage.json"
START = "start"
MODEL, PREVIOUS_MODEL, NEW_MODEL = "model", "model.previous", "model.new"
PREDICTIONS = "predictions.jsonl"
KEYWORDS = "keywords.json"
BASELINE = "ngram_svm.jsonl"
WORD_BASELINE = "baseline.jsonl"  # of formats 1 and 2. It is a weaker rival's, and is never shown.
SUSPECTS = "suspects.json"
DECISIONS = "decisions.json"  # of formats 1 and 2
PRETRAINING = "pretraining"
TASKS = "tasks"
REPLACEMENT, INCOMING, INCOMING_LOCK = "replacement", "replacement.done", "replacement.lock"

# In MODEL, so that they go when it does
ENCODER = "encoder"
WEIGHTS = "weights.safetensors"
LABEL_VECTORS = "labels.safetensors"
SPELLING = "spelling.safetensors"
LEXICON = "words.txt"
TEXT_VECTORS = "vectors.safetensors"
FAMILIARITY = "familiarity.safetensors"
CARD = "card.json"
CROSS_VALIDATION = "cross_validation.jsonl"
DEPTH_CURVES = "depth_curves.json"
FIRST_LOOK = "first_look.json"
QUICK_CHECK, FAITHFULNESS = "quick_check.json", "faithfulness.json"

# In PRETRAINING
PLAN = "pretraining.json"
SENTENCES = "sentences.jsonl"
EXAMPLE = "example.json"

# In a folder of TASKS, beside PREDICTIONS and BASELINE
ORDER = "task.json"
DOCUMENTS = "documents.jsonl"
RESULT = "result.json"

# All that goes when a run is replaced. Any other file in its folder is the user's own.
CONTENTS = frozenset(
    {
        STATUS,
        METRICS,
        CHECKPOINT,
        MANIFEST,
        TAXONOMY,
        SPLITS,
        LINEAGE,
        START,
        MODEL,
        PREVIOUS_MODEL,
        NEW_MODEL,
    }
    | {PREDICTIONS, KEYWORDS, BASELINE, WORD_BASELINE, SUSPECTS, DECISIONS, PRETRAINING, TASKS}
)
# What belongs to this folder's jobs, and to no copy of the run.
LOCAL = frozenset({LOG, LOCK, LAUNCH_LOCK, STOP, REPLACEMENT, INCOMING, INCOMING_LOCK})


def split_file(name: str) -> str:
    return f"{SPLITS}/{name}.jsonl"
