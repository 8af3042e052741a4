#!/bin/bash
# SPDX-License-Identifier: MIT
# usage, in a guest with slub_debug: cycles.sh JOB COUNT
# Loads the driver, runs a job, breaks the GPU, resets it and unloads, and prints what has grown.
set -eu
job=$1 count=$2
faults=(firmware-crash cqe-corrupt ecc-uncontained firmware-halt cqe-stall)

cycle() {
	modprobe nvidia_uvm
	[[ $("$job" 0 check) == ok ]]
	mockgpu inject "${faults[$1 % ${#faults[@]}]}"
	[[ $("$job" 0 check) == error* ]]
	nvidia-smi -r
	rmmod nvidia_uvm nvidia
} >/dev/null

settle() {
	echo 2 >/proc/sys/vm/drop_caches
	sleep 2
}

slab_bytes() { awk 'NR > 2 { bytes += $2 * $4 } END { print bytes }' /proc/slabinfo; }
mappings() { grep -c ' \(ioremap\|vmalloc\)' /proc/vmallocinfo; }

# Live objects that the driver has asked for. Once it is unloaded its code has no names, and nor has
# the start-up code of other modules.
own_objects() {
	cat /sys/kernel/debug/slab/kmalloc-*/alloc_traces |
		awk '/^ *[0-9]+ / { count = $1 } /\[nvidia|^ *([0-9]+ )?0xffffffffc/ { sum += count; count = 0 }
			END { print sum + 0 }'
}

mount -t debugfs debugfs /sys/kernel/debug
loaded=$(own_objects)
rmmod nvidia_uvm nvidia
settle && objects=$(own_objects)
((objects < loaded)) || { echo "slub_debug does not track the driver" && exit 1; }
for i in "${!faults[@]}"; do cycle "$i"; done
settle && slab_bytes >/dev/null && mappings >/dev/null
settle && slab=$(slab_bytes) vmalloc=$(mappings)
for ((i = 0; i < count; i++)); do cycle "$i"; done
settle
echo "slab_bytes=$(($(slab_bytes) - slab)) of=$slab mappings=$(($(mappings) - vmalloc))"
echo "own_objects=$(($(own_objects) - objects)) loads=$(dmesg | grep -c 'NVRM: loading')"
