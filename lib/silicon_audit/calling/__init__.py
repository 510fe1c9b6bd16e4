"""From a job to its stored record: resuming, retrying, spending and batches."""
