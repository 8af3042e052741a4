#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: size.sh NODES [SECONDS]
# Brings up that many nodes of 8 GPUs in ./size-NODES, runs a job on each, and measures them idle.
set -eu
nodes=$1 seconds=${2:-150} dir=size-$1

# The keeper's /proc has the cluster's processes, and no others.
ticks() { cat "$proc"/[0-9]*/stat 2>/dev/null | sed 's/.*) //' | awk '{ n += $12 + $13 + $14 + $15 } END { print n }'; }
mebibytes() { cat "$proc"/[0-9]*/smaps_rollup 2>/dev/null | awk '/^Pss:/ { n += $2 } END { print int(n / 1024) }'; }

mockgpu cluster up "$dir" --nodes "$nodes" --gpus 8
trap 'mockgpu cluster down "$dir"' EXIT
proc=/proc/$(fuser "$dir/nodes/keeper.lock" 2>/dev/null | tr ' ' '\n' | sort -n | grep -m1 .)/root/proc
echo "Coming up took $(($(ticks) / $(getconf CLK_TCK))) CPU-seconds"
done=$(mockgpu cluster shell "$dir" -- srun -N "$nodes" --gres=gpu:8 \
	sh -c 'dcgmi diag -r memory >/dev/null && hostname' | sort -u | wc -l)
echo "$done of $nodes nodes ran kernels on their 8 GPUs"
sleep 10
before=$(ticks)
sleep "$seconds"
tenths=$((($(ticks) - before) * 1000 / $(getconf CLK_TCK) / seconds))
echo "Idle: $(mebibytes) MiB of PSS, and $((tenths / 10)).$((tenths % 10))% of a core over $seconds s"
mockgpu cluster status "$dir" | tail -n 1
