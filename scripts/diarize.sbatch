#!/usr/bin/env bash
# Diarizes a corpus as a Slurm array, with one shard for each task and one output folder for all.
#
#     sbatch --array=1-20 scripts/diarize.sbatch CORPUS -o OUT [FLAG ...]
#
# The arguments go to `whospoke diarize`. Set WHOSPOKE if the binary is not on the PATH. Submit it again to resume.
# To run only some tasks again, as with --array=3,7, set SHARDS to the first number of tasks.
#
#SBATCH --job-name=whospoke
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=1G
#SBATCH --requeue
set -euo pipefail

task=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
if [ -z "${SHARDS:-}" ] && ((SLURM_ARRAY_TASK_MIN > 1 || SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != SLURM_ARRAY_TASK_COUNT)); then
    echo "This array is not 1-N, so it does not tell the number of shards; set SHARDS." >&2
    exit 2
fi
exec "${WHOSPOKE:-whospoke}" diarize "$@" --shard "$task/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --jobs "${SLURM_CPUS_PER_TASK:-1}"
