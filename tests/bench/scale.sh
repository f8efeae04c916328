# shellcheck shell=bash disable=SC2154
# The largest jobs, once each. Peak memory needs GNU time.

# time_once NAME ROWS COMMAND...
time_once() {
    local memory_profiler=()
    echo 0 >peak
    [ ! -x /usr/bin/time ] || memory_profiler=(/usr/bin/time -f %M -o peak)
    is_selected "$1" || return 0
    measure_time 1 "${memory_profiler[@]}" "${@:3}"
    print_row "$1" "$wall" "$cpu" "$(format_expression %.0f "1000 * $2 / $wall")" "$(awk '{ print $1 ? int($1 / 1024) : "" }' peak)"
}

print_heading Scale 'wall ms' 'CPU ms' rows/s 'peak MiB'
kp-simulate -q --family car --rows 1000000 --noise 0.005 --hide-far 0.25 --seed 11 --decimals 2 -o million.csv
nrsfm-em -q --bases 3 --save-model model.json "$examples/cars.csv" >/dev/null
time_once 'nrsfm-em --model, a million cars, 3 bases' 1000000 nrsfm-em --model model.json million.csv
time_once 'nrsfm-em, a million cars' 1000000 nrsfm-em million.csv
time_once 'nrsfm-pf, a million cars' 1000000 nrsfm-pf million.csv
for videos in 30 300; do
    kp-simulate -q --family walker --videos $videos --rows 1000 --noise 0.005 --seed 11 --decimals 2 -o videos.csv
    time_once "nrsfm-em, $videos videos of 1,000 frames" ${videos}000 nrsfm-em --save-model walker.json videos.csv
    time_once "nrsfm-em --model, $videos videos of 1,000 frames" ${videos}000 nrsfm-em --model walker.json videos.csv
done
for family in surface shell; do
    kp-simulate -q --family $family --points 2000 --rows 300 --sequence --noise 0.001 --seed 11 -o dense.csv
    for solver in nrsfm-em nrsfm-pf; do time_once "$solver, 300 frames of a 2,000-point $family" 300 $solver dense.csv; done
done
rm million.csv videos.csv
read -ra hdf5_flags < <(pkg-config --cflags --libs hdf5)
"${CC:-gcc}" -std=c23 -O2 -o detections "$script_directory/detections.c" "${hdf5_flags[@]}" -lm
for format in hdf5 json csv; do
    is_selected "kp-convert, a million detections, $format" || continue
    ./detections $format 1000000 million.$format
    time_once "kp-convert, a million detections, $format" 1000000 kp-convert million.$format
    rm million.$format
done
