#!/bin/bash
# SPDX-License-Identifier: MIT
#
# Is this node fit for GPU jobs? Exits 0 if so. Otherwise it exits 1, with a line for each problem:
#
#     WHERE KIND what was seen
#
# WHERE is a GPU's PCI address, a service, or "node". recover.sh picks its remedies by KIND.
# Run it as root. It changes nothing, and runs work only on GPUs that have no job.
# Slurm kills a HealthCheckProgram after 60 s and drains no node for its status, so there it needs
# a wrapper, which detaches it and drains.
set -u
export LC_ALL=C

: "${EXPECTED_GPUS:=}"   # if unset, those on the PCI bus or in the kernel log
: "${DIAG_LEVEL:=2}"     # of dcgmi diag, which takes minutes on real GPUs; 0 for none
: "${SMI_SECONDS:=60}"   # a sick GPU can make nvidia-smi hang
: "${DIAG_SECONDS:=1800}"
: "${EXIT_SECONDS:=120}" # for a killed process to let go of its GPU
: "${STALL_SECONDS:=4}"  # for one that has not begun to exit, and does not run at all
: "${GPU_SERVICES:=nvidia-persistenced nvidia-fabricmanager nvidia-dcgm}"

# Xids that blame the GPU, by NVIDIA's catalogue. Others, such as 13, 31 and 43, end one program,
# whose own bug they mostly are; the diagnostic tells when they are not.
FIRMWARE_XIDS='62|119|120'
RESET_XIDS="48|64|74|95|109|140|$FIRMWARE_XIDS"
# Errors of dcgmi that mean wrong results, and one that is only advice on persistence mode.
WRONG_RESULT_ERRORS='52|58|79|86|87'
ADVICE_ERROR=29
SETUP_SEVERITY=5 # of an error that no reset or reboot would mend
# Clock event reasons: hardware slowdown, heat (two kinds) and the power brake.
SLOWDOWNS=$((0x08 | 0x20 | 0x40 | 0x80))

declare -A address_of xids_of
problems=0

problem() {
	echo "$*"
	problems=$((problems + 1))
}

smi() { timeout -k 5 "$SMI_SECONDS" nvidia-smi "$@" 2>&1; }

# Rows that start with a GPU's address, spelled as in sysfs. Complaints about lost GPUs are dropped.
rows() {
	smi "$1" --format=csv,noheader,nounits |
		sed -nE 's/, /,/g; s/^[0-9A-F]{4}([0-9A-F]{4}:[0-9A-F:.]+),/\L\1,/p'
}

# "ADDRESS XID..." for each GPU that the kernel log names. recover.sh logs what it has mended.
logged_gpus() {
	dmesg | awk '
		function address() {
			match($0, /[0-9a-f]+:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f]/)
			return substr($0, RSTART, RLENGTH) ".0"
		}
		/NVRM: The NVIDIA GPU / { xids[address()] = "" }
		/NVRM: Xid \(PCI:/ {
			gpu = address()
			sub(/.*NVRM: Xid \([^)]*\): /, "")
			if (!index(xids[gpu] " ", " " ($0 + 0) " ")) xids[gpu] = xids[gpu] " " ($0 + 0)
		}
		/gpu-recover: mended / { for (gpu in xids) if ($NF == gpu || $NF == "node") xids[gpu] = "" }
		END { for (gpu in xids) print gpu xids[gpu] }'
}

has_xid() { [[ " ${xids_of[$1]:-} " =~ \ ($2)\  ]]; }

gpus_on_bus() {
	local device
	for device in /sys/bus/pci/devices/*; do
		[[ $(<"$device/vendor") == 0x10de && $(<"$device/class") == 0x03* &&
			! -e /sys/bus/pci/drivers/vfio-pci/${device##*/} ]] && echo "${device##*/}"
	done
}

check_services() {
	local service
	for service in $GPU_SERVICES; do
		if systemctl is-enabled --quiet "$service" 2>/dev/null &&
			! systemctl is-active --quiet "$service"; then
			problem "$service service is not running"
		fi
	done
}

# Fails if there is no driver to ask.
check_driver() {
	local output status address
	output=$(smi)
	status=$?
	case $status in
	9 | 18) problem "node driver ${output%%$'\n'*}" ;;
	12 | 126 | 127) problem "node setup nvidia-smi cannot run" ;;
	124 | 137) problem "node stuck nvidia-smi hangs" ;;
	*)
		while read -r address; do
			problem "${address,,} hardware its InfoROM is corrupt"
		done < <(sed -n 's/.*infoROM is corrupted at gpu //p' <<<"$output")
		return 0
		;;
	esac
	return 1
}

check_count() {
	local index address xids
	address_of=()
	while IFS=, read -r address index; do
		address_of[$index]=$address
	done < <(rows --query-gpu=pci.bus_id,index)
	while read -r address xids; do
		xids_of[$address]=$xids
	done < <(logged_gpus)
	for address in $({ gpus_on_bus; printf '%s\n' "${!xids_of[@]}"; } | sort -u); do
		[[ " ${address_of[*]} " == *" $address "* ]] ||
			problem "$address lost the driver cannot reach it; Xids: ${xids_of[$address]:-none}"
	done
	if ((${#address_of[@]} < ${EXPECTED_GPUS:-1})); then
		problem "node lost ${#address_of[@]} GPUs answer, not ${EXPECTED_GPUS:-one or more}"
	fi
}

needs_reset() {
	local kind=reset
	has_xid "$1" "$FIRMWARE_XIDS" && kind=firmware
	problem "$1 $kind $2; Xids: ${xids_of[$1]:-none}"
}

# Newer drivers say what a GPU needs, and know when it has had it. With others, the log must do.
check_recovery_actions() {
	local address action asked=
	while IFS=, read -r address action; do
		case $action in
		None) ;;
		Reboot) problem "$address lost the driver asks for a reboot" ;;
		*Reset* | *reset* | Drain*) needs_reset "$address" "the driver asks for: $action" ;;
		*) continue ;;
		esac
		asked+=" $address"
	done < <(rows --query-gpu=pci.bus_id,gpu_recovery_action)
	for address in "${address_of[@]}"; do
		if [[ $asked != *$address* ]] && has_xid "$address" "$RESET_XIDS"; then
			needs_reset "$address" "the log blames it"
		fi
	done
}

is_set() { [[ $1 == Yes || $1 =~ ^[1-9][0-9]*$ ]]; }

check_memory() {
	local address pending failed errors worn
	while IFS=, read -r address pending failed; do
		is_set "$failed" && problem "$address hardware a bad row could not be remapped"
		is_set "$pending" && needs_reset "$address" "a row remap is pending"
	done < <(rows --query-remapped-rows=gpu_bus_id,remapped_rows.pending,remapped_rows.failure)
	while IFS=, read -r address pending errors; do
		is_set "$pending" && needs_reset "$address" "a page retirement is pending"
		is_set "$errors" && needs_reset "$address" "$errors uncorrectable ECC error(s)"
	done < <(rows --query-gpu=pci.bus_id,retired_pages.pending,ecc.errors.uncorrected.volatile.total)
	while IFS=, read -r address worn; do
		is_set "$worn" && problem "$address hardware its SRAM errors are past the threshold"
	done < <(rows --query-gpu=pci.bus_id,ecc.errors.uncorrected.aggregate.sram.thresholdExceeded)
}

# The PCIe generation is left alone: an idle GPU lowers it to save power.
check_speed() {
	local address lanes most reasons
	while IFS=, read -r address lanes most reasons; do
		if is_set "$lanes" && is_set "$most" && ((lanes < most)); then
			problem "$address pcie its link has $lanes of $most lanes"
		fi
		if [[ $reasons == 0x* ]] && ((reasons & SLOWDOWNS)); then
			problem "$address hardware heat or power has slowed it: $reasons"
		fi
	done < <(rows --query-gpu=pci.bus_id,pcie.link.width.current,pcie.link.width.max,clocks_throttle_reasons.active)
}

# A PCIe card without a bridge shows all its links as inactive.
check_nvlinks() {
	local index link
	while read -r index link; do
		needs_reset "${address_of[$index]:-node}" "NVLink $link is down"
	done < <(smi nvlink -s | awk '
		/^GPU / { gpu = $2 + 0 }
		/GB\/s/ { linked[gpu] = 1 }
		/<inactive>/ { down[gpu] = down[gpu] gpu " " ($2 + 0) "\n" }
		END { for (gpu in linked) printf "%s", down[gpu] }')
}

# SIGKILL is bit 8 of the pending signals.
outlives_kill() { grep -qsE '^(Sig|Shd)Pnd:.*[13579bdf]..$' "/proc/$1/status"; }

# PF_EXITING is 4 in the kernel's flags. Freeing a large job's memory can take a long while.
is_exiting() {
	local flags
	flags=$(sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | cut -d' ' -f7)
	((${flags:-0} & 4))
}

progress_of() { grep -hsE '^State:.R|ctxt_switches' "/proc/$1"/task/*/status; }

ends_in_time() {
	local before='' now start=$SECONDS moved=$SECONDS
	while outlives_kill "$1"; do
		now=$(progress_of "$1")
		if is_exiting "$1" || [[ $now != "$before" || $now == *State* ]]; then
			before=$now moved=$SECONDS
		fi
		((SECONDS - start < EXIT_SECONDS && SECONDS - moved < STALL_SECONDS)) || return 1
		sleep 0.2
	done
}

check_processes() {
	local address pid
	while IFS=, read -r address pid; do
		ends_in_time "$pid" || problem "$address stuck process $pid outlives SIGKILL"
	done < <(rows --query-compute-apps=gpu_bus_id,pid)
}

check_state() {
	check_driver || return
	check_services
	check_count
	check_recovery_actions
	check_memory
	check_speed
	check_nvlinks
	check_processes
}

idle_gpus() {
	local index busy
	busy=$(rows --query-compute-apps=gpu_bus_id,pid)
	for index in "${!address_of[@]}"; do
		[[ $busy == *${address_of[$index]}* ]] || echo "$index"
	done | sort -n | paste -sd,
}

# "INDEX ERROR SEVERITY" for each failure on the GPUs in $1. If the run itself fails, INDEX is "all".
diagnose() {
	local output
	output=$(timeout -k 5 "$DIAG_SECONDS" dcgmi diag -r "$DIAG_LEVEL" -i "$1" -j 2>&1) && return
	awk -F'[:,]' -v advice="$ADVICE_ERROR" '
		/"entity_id"/ { gpu = $2 + 0 }
		/"error_id"/ { error = $2 + 0 }
		/"error_severity"/ { seen = 1; if (error != advice) print gpu, error, $2 + 0 }
		END { if (!seen) print "all" }' <<<"$output" | sort -u
}

# Only work shows wrong results, and faults that strike each new program. One wrong result condemns
# a GPU; any other error must come twice.
check_work() {
	local gpus failures index error severity
	gpus=$(idle_gpus)
	[[ $gpus ]] || return
	failures=$(diagnose "$gpus")
	[[ $failures ]] || return
	if ! grep -qE " ($WRONG_RESULT_ERRORS) " <<<"$failures"; then
		check_state
		((problems)) && return
		failures=$(diagnose "$gpus")
	fi
	while read -r index error severity; do
		if [[ $index == all ]]; then
			problem "node setup dcgmi diag cannot run"
		elif [[ $error =~ ^($WRONG_RESULT_ERRORS)$ ]]; then
			problem "${address_of[$index]} hardware it computes wrongly (dcgmi error $error)"
		elif [[ $severity == "$SETUP_SEVERITY" ]]; then
			problem "${address_of[$index]} setup dcgmi diag finds error $error"
		elif [[ $index ]]; then
			problem "${address_of[$index]} work it fails every program (dcgmi error $error)"
		fi
	done <<<"$failures"
}

dmesg >/dev/null || problem "node setup the kernel log cannot be read"
check_state
if ((!problems && DIAG_LEVEL)) && command -v dcgmi >/dev/null; then
	check_work
fi
((problems)) && exit 1
echo "healthy: ${#address_of[@]} GPU(s)"
