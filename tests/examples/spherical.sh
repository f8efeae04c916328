#!/bin/bash
# Generates data/features/ and data/logits.csv. It reads data/cars.truth.csv, so it sorts after the
# script for that.
set -euo pipefail
mkdir -p data/features
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# Park and Miller's generator, since each awk has its own rand().
RANDOM_FUNCTIONS='function draw_uniform() { state = state * 16807 % 2147483647; return state / 2147483647 }
        function draw_noise(sd) { return sd * (draw_uniform() + draw_uniform() + draw_uniform() - 1.5) * 2 }'

# Up to 12 keypoints as x, y about their centre, in units of their extent; 0 where one is hidden.
compute_keypoint_features() {
    awk -F, 'NR > 1 {
        visible_count = x = y = extent = 0
        for (i = 3; i < NF; i += 2) if ($i != "") { visible_count++; x += $i; y += $(i + 1) }
        for (i = 3; i < 27; i++) {
            value[i] = $i == "" ? 0 : $i - (i % 2 ? x : y) / visible_count
            if (value[i] ^ 2 > extent ^ 2) extent = sqrt(value[i] ^ 2)
        }
        for (i = 3; i < 27; i++) printf "%.3f%s", value[i] / extent, i < 26 ? "," : "\n"
    }'
}

# generate_viewpoints NAME ROWS SEED: that many views of each of three families.
generate_viewpoints() {
    local table=data/features/$1.csv seed=$3 family
    echo id,category,azimuth,elevation,theta >"$table"
    for family in aeroplane car chair; do
        kp-simulate -q --family $family --rows "$2" --noise 0.01 --hide-far 0.25 --seed $((seed++)) \
            --decimals 2 --truth "$work/truth.csv" | compute_keypoint_features
        awk -F, -v OFS=, -v name="$1" -v family=$family \
            'NR > 1 { print name "-" family "-" $1, family, $3, $4, $5 }' "$work/truth.csv" >>"$table"
    done | sphnorm --map direct -o "data/features/$1.npz"
}

# generate_normals NAME ROWS SEED: the brightness of a matte or glossy patch under a ring of eight lights.
generate_normals() {
    awk -v rows="$2" -v state="$3" -v table="data/features/$1.csv" "$RANDOM_FUNCTIONS"'
    BEGIN {
        print "id,category,nx,ny,nz" >table
        for (row = 1; row <= rows; row++) {
            z = 0.1 + 0.9 * draw_uniform(); azimuth = 6.283185 * draw_uniform(); albedo = 0.4 + 0.6 * draw_uniform()
            x = sqrt(1 - z * z) * cos(azimuth); y = sqrt(1 - z * z) * sin(azimuth); glossy = row % 2
            printf "%d,%s,%.4f,%.4f,%.4f\n", row, glossy ? "glossy" : "matte", x, y, -z >table
            for (light = 0; light < 8; light++) {
                lateral = x * cos(light * 0.785398) + y * sin(light * 0.785398)
                diffuse = 0.6 * lateral + 0.8 * z; specular = 0.3162 * lateral + 0.9487 * z
                intensity = diffuse > 0 ? albedo * diffuse + glossy * 0.5 * specular ^ 20 : 0
                printf "%.3f%s", intensity + draw_noise(0.01), light < 7 ? "," : "\n"
            }
        }
    }' | sphnorm --map direct -o "data/features/$1.npz"
}

generate_viewpoints train 300 10
generate_viewpoints test 100 20
generate_normals normals-train 600 123456789
generate_normals normals-test 200 987654321

# Simulated logits of an S_exp head for the cars.
sphnorm --encode S1 data/cars.truth.csv | awk -F, -v state=555555555 "$RANDOM_FUNCTIONS"'
    NR == 1 {
        printf "id"
        for (i = NF - 8; i < NF; i += 3) {
            angle = substr($i, 1, length($i) - 3)
            for (k = 0; k < 6; k++) printf ",%s_%s%d", angle, k < 2 ? "o" : "s", k < 2 ? k : k - 2
        }
    }
    NR > 1 {
        printf "%s", $1
        for (i = NF - 8; i < NF; i += 3) {
            for (k = 0; k < 2; k++) printf ",%.2f", log($(i + k) + 0.01) + draw_noise(0.1)
            for (k = 0; k < 4; k++) printf ",%.1f", 4 * (k == $(i + 2)) + draw_noise(1)
        }
    }
    { print "" }' >data/logits.csv
