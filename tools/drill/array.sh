#!/bin/sh
# SPDX-License-Identifier: MIT
# usage: drill-array.sh MOCKGPU TASKS JSON JUNIT HTML WORD...
# Submits "mockgpu drill run WORD..." as a job array, waits for it, and merges the tasks' reports.
set -u
mockgpu=$1 tasks=$2 json=$3 junit=$4 html=$5
shift 5

if ! command -v sbatch >/dev/null; then
	echo "mockgpu: --array needs sbatch; on Debian, run: sudo apt-get install slurm-client" >&2
	exit 1
fi
logs=$(mktemp -d drill-array.XXXXXX) || exit 1
printf '#!/bin/sh\nexec "$@"\n' >"$logs/task"
job=
trap '[ -z "$job" ] || scancel "$job"; rm -rf "$logs"; exit 130' HUP INT TERM
job=$(sbatch --parsable --job-name=drills --array="1-$tasks" --output="$logs/%a.log" \
	"$logs/task" "$mockgpu" drill run --task "$@") || { rm -r "$logs"; exit 1; }
job=${job%;*}
echo "Submitted job array $job, of $tasks task(s)" >&2
# A job that squeue leaves out would seem to have ended.
unset SQUEUE_ACCOUNT SQUEUE_LICENSES SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_QOS SQUEUE_STATES
until queue=$(squeue -h --all --me -o %F) && ! echo "$queue" | grep -qx "$job"; do sleep 2; done

set --
for task in $(seq "$tasks"); do
	if tail -n 1 "$logs/$task.log" 2>/dev/null | grep -q '^{"version".*}$'; then
		set -- "$@" "$logs/$task.log"
	elif [ -e "$logs/$task.log" ]; then
		echo "mockgpu: task $task left no report: $(tail -n 3 "$logs/$task.log")" >&2
	else
		echo "mockgpu: task $task left no log: do the nodes share this folder?" >&2
	fi
done
status=1
if [ $# != 0 ]; then
	"$mockgpu" drill merge ${json:+--json "$json"} ${junit:+--junit "$junit"} \
		${html:+--html "$html"} "$@"
	status=$?
fi
if [ $# = "$tasks" ]; then rm -r "$logs"; else echo "The tasks' logs are in $logs" >&2; fi
exit $status
