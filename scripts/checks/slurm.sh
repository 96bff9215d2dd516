#!/usr/bin/env bash
# Runs diarize.sbatch as three shards on a private one-node Slurm, and compares the result with an unbroken run.
#
#     slurm.sh BINARY        as root, with Debian's slurmctld, slurmd, slurm-client, munge and iproute2
#
# The cluster lives in network and process namespaces of its own: it has only loopback, and ends with this script.
set -euo pipefail
scripts=$(cd "$(dirname "$0")/.." && pwd)
WHOSPOKE=$(realpath "$1")
export WHOSPOKE

if [ -z "${INSIDE_NAMESPACE:-}" ]; then
    for tool in slurmctld slurmd sbatch munged ip unshare; do
        command -v "$tool" >/dev/null || { echo "This needs $tool: apt-get install slurmctld slurmd slurm-client munge iproute2" >&2; exit 1; }
    done
    [ "$(id -u)" = 0 ] || { echo "This needs root, to start Slurm's daemons." >&2; exit 1; }
    INSIDE_NAMESPACE=1 exec unshare --net --pid --fork --mount-proc --kill-child bash "$0" "$WHOSPOKE"
fi
ip link set lo up
# Slurm looks up addresses only in the families that some interface has, and 127.0.0.1 does not count.
ip address add 127.0.0.2/8 dev lo

work=$(mktemp -d)
trap 'status=$?; [ $status = 0 ] || tail -n 20 "$work"/*.log "$work"/slurm-*.out; rm -rf "$work"' EXIT
cd "$work"
chmod 755 .
mkdir state spool corpus
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=3 RealMemory=4096
PartitionName=all Nodes=node Default=YES State=UP
CONF
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
    --log-file="$work/munge.log" --seed-file="$work/munge.seed"
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D -N node >slurmd.log 2>&1 &
timeout 60 bash -c 'until sinfo -h -o %T 2>/dev/null | grep -qx idle; do sleep 1; done'

# Equal stems in different folders, each with another length of the sample.
for n in $(seq 12); do
    mkdir -p "corpus/day$((n % 3))"
    head -c $((n * 120000)) "$scripts/../fixtures/conversation.wav" >"corpus/day$((n % 3))/call $((n % 4)).wav"
done
timeout 180 sbatch --wait --array=1-3 "$scripts/diarize.sbatch" corpus -o sharded
"$WHOSPOKE" diarize corpus -o unbroken --quiet
[ "$(cat slurm-*.out | grep -c '^4 done')" = 3 ]
diff -r unbroken sharded
echo "Three shards under Slurm wrote the same $(find sharded -name '*.rttm' | wc -l) files as one run."
