# Shards lifted with one model under GNU parallel give what one run gives; see vantage-parallel(7).
load helpers

score_rotations() {
    rotmetrics -q --truth truth.csv --align reconstruction --by subtype "$@"
}

@test "shards give the rows and the scores of a single run" {
    command -v parallel >/dev/null || skip "no GNU parallel"
    export PARALLEL_HOME=$PWD
    nrsfm-em -q --save-model model.json data/cars.csv >/dev/null
    kp-simulate -q --family car --rows 3001 --noise 0.01 --hide-far 0.3 --hide-random 0.2 --seed 5 \
        -o new.csv --truth truth.csv
    nrsfm-em -q --model model.json new.csv >single.csv
    score_rotations single.csv >expected

    parallel --keep-order --pipepart -a new.csv --header : --block 150k \
        nrsfm-em -q --threads 1 --model model.json >joined.csv
    [ "$(grep -c '^id,' joined.csv)" -gt 3 ]
    awk 'NR == 1 || !/^id,/' joined.csv | cmp - single.csv
    score_rotations joined.csv | cmp - expected

    parallel --pipe --header : -N 701 'gzip >shard{#}.csv.gz' <new.csv
    parallel nrsfm-em -q --threads 1 --model model.json -o lifted-{} {} ::: shard*.csv.gz
    score_rotations lifted-shard{5,3,1,2,4}.csv.gz | cmp - expected
}

# read_examples SECTION: the commands in that subsection of vantage-parallel(7).
read_examples() {
    awk -v heading=".Ss $1" '/^\.S[sh] / { selected = $0 == heading }
        /^\.Ed/ { literal = 0 } selected && literal; /^\.Bd/ { literal = 1 }' "$ROOT/man/vantage-parallel.7" |
        sed 's/^\$ //; s/\\e$/\\/'
}

assert_video_shards_equal_single_run() {
    nrsfm-em -q --model body.json videos.csv >single.csv
    [ "$(echo videos/*.3d)" = "videos/1.3d videos/2.3d videos/3.3d" ]
    awk 'NR == 1 || FNR > 1' videos/*.3d | cmp - single.csv
}

# Starts an sshd on a free loopback port, whose sessions have ./remote as their home directory.
start_sshd() {
    mkdir remote
    [ "$EUID" != 0 ] || mkdir -p /run/sshd # its privilege separation directory
    ssh-keygen -q -t ed25519 -N '' -f host_key
    ssh-keygen -q -t ed25519 -N '' -f user_key
    cat >sshd_config <<EOF
ListenAddress 127.0.0.1
HostKey "$PWD/host_key"
AuthorizedKeysFile "$PWD/user_key.pub"
AuthenticationMethods publickey
StrictModes no
PidFile none
ForceCommand cd '$PWD/remote' || exit; HOME=\$PWD PATH='$PATH' bash -c "\$SSH_ORIGINAL_COMMAND"
EOF
    for _ in 1 2 3 4 5; do
        sshd_port=$((20000 + RANDOM % 10000))
        "$1" -D -e -f sshd_config -p "$sshd_port" 2>sshd.log 3>&- &
        sshd_pid=$!
        while kill -0 "$sshd_pid" 2>/dev/null; do
            if grep -qs '^Server listening' sshd.log; then return; fi
            sleep 0.05
        done
        sshd_pid=
    done
    cat sshd.log >&2
    return 1
}

teardown() {
    [ -z "${sshd_pid:-}" ] || kill "$sshd_pid"
}

@test "videos sharded by sequence give the rows of a single run, locally and over SSH" {
    command -v parallel >/dev/null || skip "no GNU parallel"
    export PARALLEL_HOME=$PWD
    bash -eo pipefail -c "$(read_examples Videos)" </dev/null
    assert_video_shards_equal_single_run

    sshd=$(PATH=$PATH:/usr/sbin command -v sshd) || skip "no sshd"
    command -v rsync >/dev/null || skip "no rsync"
    rm videos/*.3d
    start_sshd "$sshd"
    echo "[127.0.0.1]:$sshd_port $(cat host_key.pub)" >known_hosts
    cat >ssh_config <<EOF
HostName 127.0.0.1
Port $sshd_port
IdentityFile "$PWD/user_key"
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile "$PWD/known_hosts"
BatchMode yes
EOF
    echo "ssh -F $PWD/ssh_config 127.0.0.1" >hosts.txt
    bash -eo pipefail -c "$(read_examples 'SSH hosts')" </dev/null
    assert_video_shards_equal_single_run
    grep -q '^Accepted publickey' sshd.log
    [ -z "$(find remote -name '*.csv' -o -name '*.json' -o -name '*.3d')" ]
}
