#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: sbatch --nodes N --gres gpu:N train.sbatch [STEPS [STEP-MS]]
# Trains in the working folder, from its checkpoint if there is one. A step takes at least STEP-MS.
#SBATCH --job-name=train
#SBATCH --ntasks-per-node=1
#SBATCH --requeue
#SBATCH --output=train.log
#SBATCH --open-mode=append
set -u
MAX_RESTARTS=1000

[ -x train ] || mockgpu-cc -O2 /run/mockgpu/lib/cluster/train.cu -o train || exit

master=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
MASTER_ADDR=$(sinfo -hN -n "$master" -o %o | head -n 1)
export MASTER_ADDR MASTER_PORT=$((20000 + SLURM_JOB_ID % 10000))

# Slurm ends the job with SIGTERM, for scancel and for a requeue of its own.
trap 'exit 143' TERM
srun --kill-on-bad-exit ./train "${1:-200}" "${2:-250}"
status=$?
case $status in 0 | 2) exit $status ;; esac
[ "${SLURM_RESTART_COUNT:-0}" -lt $MAX_RESTARTS ] && scontrol requeue "$SLURM_JOB_ID"
exit $status
