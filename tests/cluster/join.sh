#!/bin/sh
# SPDX-License-Identifier: MIT
# In mount, PID and network namespaces of its own: a plain Slurm, and two hosts that join it, each
# in a further network namespace and started by its unit's command.
set -eux
for folder in /run /etc/slurm /etc/munge; do mount -t tmpfs -o mode=755 none $folder; done
mkdir /run/munge state
head -c128 /dev/urandom >/etc/munge/munge.key
chmod 400 /etc/munge/munge.key
ip link set dev lo up
ip link add name switch type bridge
ip address add 10.9.0.254/24 dev switch
ip link set dev switch up
cat >/etc/slurm/slurm.conf <<END
ClusterName=site
SlurmctldHost=$(hostname -s)(10.9.0.254)
StateSaveLocation=$PWD/state
SelectType=select/cons_tres
MessageTimeout=30
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup,task/affinity
PrologFlags=Contain
RebootProgram="/bin/false -r now"
ReturnToService=2
END

for host in 1 2; do
	ip netns add host$host
	ip link add name port$host type veth peer name eth0 netns host$host
	ip link set dev port$host master switch up
	ip -n host$host address add 10.9.0.$host/24 dev eth0
	ip -n host$host link set dev eth0 up
	ip -n host$host link set dev lo up
	mockgpu cluster join host$host --name h$host-n --address 10.9.0.$host --gpus 2
	grep ^NodeName host$host/etc/slurm.conf >>/etc/slurm/slurm.conf
	cat host$host/etc/gres.conf >>/etc/slurm/gres.conf
done
grep -v ^NodeName host1/etc/slurm.conf | sed 's/Nodes=[^ ]*/Nodes=ALL/' >>/etc/slurm/slurm.conf

/usr/sbin/munged --force --seed-file /run/munge/seed --log-file /run/munge/log
/usr/sbin/slurmctld -D >slurmctld.log 2>&1 &
for host in 1 2; do
	eval "nsenter --net=/run/netns/host$host $(sed -n 's/^ExecStart=//p' host$host/etc/*.service) &"
done
last=$!

await() { until "$@"; do sleep 0.5; done; }
are_idle() { [ "$(sinfo -hN -o %T | grep -cx idle)" = 2 ]; }
has_rebooted() { mockgpu cluster status host1 --json | jq -e '.nodes[0].boot == 2'; }
await are_idle
mockgpu cluster inject host2 1 off-bus,gpu=1
srun -p mockgpu -N2 --gres=gpu:2 sh -c 'echo $(hostname) $(nvidia-smi -L | grep -c UUID)' >counts
[ "$(sort counts | paste -sd,)" = 'h1-n1 2,h2-n1 1' ]
scontrol reboot nextstate=resume h1-n1
await has_rebooted
await are_idle
SBATCH_PARTITION=mockgpu SQUEUE_NAMES=other mockgpu drill run --array 2 healthy own-xid-13 -- true
kill $last
wait $last
