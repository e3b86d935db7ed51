#!/usr/bin/env bash
# Usage: unshare -nm bash slurm_node.sh DIR COMMAND...
# Runs COMMAND beside a one-node Slurm that sees only loopback, and leaves the machine's own Slurm settings alone.
set -euo pipefail
dir=$1
shift
host=$(hostname -s)

ip link set lo up
ip address add 127.0.0.2/8 dev lo  # name lookups want an address other than 127.0.0.1
mkdir -p "$dir"/{etc,state,spool}
cat >"$dir/etc/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$dir/munge.sock
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc=$dir/jobs.txt
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
mount --bind "$dir/etc" /etc/slurm  # Snakemake's plugin drops SLURM_CONF

trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
mungekey --create --keyfile "$dir/munge.key"
munged -F -f --key-file "$dir/munge.key" --socket "$dir/munge.sock" --pid-file "$dir/munged.pid" \
  --seed-file "$dir/munged.seed" >"$dir/munged.log" 2>&1 &
sleep 1
slurmctld -D >"$dir/slurmctld.log" 2>&1 &
slurmd -D >"$dir/slurmd.log" 2>&1 &
for _ in $(seq 30); do
  [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ] && break
  sleep 1
done

"$@"
