#!/bin/bash
#SBATCH --array=1-100
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --requeue
#
# Draws one sample in parts, a task for each. %a stands for the part's number.
#   sbatch sample.sbatch parts/part-%a.parquet model.loom -n 1e9 --seed 7
# For another number of parts, give both:
#   PARTS=20 sbatch --array=1-20 sample.sbatch …
set -eu

# Not the array's size, which is smaller when only some tasks are submitted again.
parts=${PARTS:-100}
output=${1//%a/$SLURM_ARRAY_TASK_ID}

# A part that exists is whole, so submitting again draws only the missing ones.
[[ ! -e $output ]] || exit 0
exec synthloom sample "${@:2}" --shard "$SLURM_ARRAY_TASK_ID/$parts" --threads "$SLURM_CPUS_PER_TASK" -o "$output"
