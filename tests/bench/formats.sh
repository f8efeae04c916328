# shellcheck shell=bash disable=SC2153,SC2154
# Every tool through each format that it reads and writes. MB is of the file in that format.

ROW_FORMATS=(csv tsv json jsonl csv.gz)

# report_throughput NAME FILE COMMAND...
report_throughput() {
    is_selected "$1" || return 0
    measure_time "$REPEATS" "${@:3}"
    local bytes
    bytes=$(du -sbL "$2" | cut -f 1)
    print_row "$1" "$(format_expression %.2f "$bytes / 1e6")" "$wall" "$cpu" "$(format_expression %.0f "$bytes / 1e3 / $wall")"
}

# save_all_formats STEM COMMAND...: the command's table in every format, and with semicolons.
save_all_formats() {
    for format in "${ROW_FORMATS[@]}"; do "${@:2}" -q -o "$1.$format"; done
    tr ',.' ';,' <"$1.csv" >"$1.semicolons"
}

# time_input_formats NAME STEM COMMAND...: the command on each form of STEM.
time_input_formats() {
    for format in "${ROW_FORMATS[@]}" semicolons; do report_throughput "$1, from $format" "$2.$format" "${@:3}" "$2.$format"; done
}

# time_output_formats NAME FORMATS COMMAND...
time_output_formats() {
    for format in $2; do report_throughput "$1, to $format" "out.$format" "${@:3}" -o "out.$format"; done
}

time_filter() {
    time_input_formats "$@"
    time_output_formats "$1" "${ROW_FORMATS[*]}" "${@:3}" "$2.csv"
}

time_evaluator_options() {
    time_input_formats "$@"
    time_output_formats "$1" 'json md tex' "${@:3}" "$2.csv"
    time_output_formats "$1 --per-row" 'csv jsonl' "${@:3}" --per-row "$2.csv"
    report_throughput "$1 --ci" "$2.csv" "${@:3}" --ci "$2.csv"
    report_throughput "$1 --plot" "$2.csv" "${@:3}" --plot out.svg "$2.csv"
}

time_keypoints() {
    local chairs=(kp-simulate --family chair --noise 0.01 --hide-far 0.2 --seed 7 --decimals 2)
    save_all_formats observed "${chairs[@]}" --rows "$1" --truth truth.csv --shapes shapes.csv
    save_all_formats training "${chairs[@]}" --rows "$2"
    nrsfm-em -q --bases 3 --save-model model.json training.csv >/dev/null
    save_all_formats lifted nrsfm-em --model model.json observed.csv

    time_output_formats kp-simulate "${ROW_FORMATS[*]}" "${chairs[@]}" --rows "$1"
    time_input_formats 'kp-simulate --noise' observed kp-simulate --noise 0.01
    time_filter kp-convert observed kp-convert
    for format in long coco deeplabcut sleap yolo cub openpose pts; do
        format_options=()
        [ $format != yolo ] || format_options=(--layout xys --image-size 1000x1000)
        rm -rf foreign && mkdir foreign
        file=$(awk -F, -v format=$format -v max_file_count="$2" -f "$script_directory/foreign.awk" observed.csv)
        report_throughput "kp-convert, from $format" "$file" kp-convert "$file" "${format_options[@]}"
    done
    cut -d, -f 3- shapes.csv | sphnorm --map direct -o shapes.npy
    report_throughput 'kp-convert, from npy' shapes.npy kp-convert --layout 'n,p*xyz' shapes.npy
    time_filter "nrsfm-em, $2 rows" training nrsfm-em
    time_filter "nrsfm-pf, $2 rows" training nrsfm-pf
    time_filter 'nrsfm-em --model' observed nrsfm-em --model model.json
    time_evaluator_options shape-eval lifted shape-eval --truth shapes.csv
    time_input_formats shape-view lifted shape-view
    time_output_formats shape-view 'svg html' shape-view --observed observed.csv --truth truth.csv lifted.csv
    time_output_formats 'shape-view, all rows' 'ply obj' shape-view --rows "$1" lifted.csv
}

# time_evaluator TOOL TRUE-HEADER HEADER AMPLITUDE ROWS
time_evaluator() {
    generate_table "$2" "$5" 1 "$4" %.9g >true.csv
    generate_table "$3" "$5" 2 "$4" %.9g | shuffle_rows >random.csv
    save_all_formats predictions sphnorm --map direct random.csv
    time_evaluator_options "$1" predictions "$1" --truth true.csv
}

time_poses() {
    generate_table id,qw,qx,qy,qz,tx,ty,tz "$1" 1 1 %.9g >true.csv
    generate_table id,qw,qx,qy,qz,tx,ty,tz "$1" 2 1 %.9g >poses.csv
    for name in true poses; do
        rotconvert -q --to matrix -o $name.npy $name.csv
        head -n $(($1 / 100 + 1)) $name.csv >$name.few.csv
    done
    report_throughput 'rotconvert --to matrix' poses.csv rotconvert --to matrix poses.csv
    report_throughput 'rotmetrics, from npy' poses.npy rotmetrics --truth true.npy poses.npy
    report_throughput 'rotmetrics, aligned positions' poses.csv rotmetrics --truth true.csv --align similarity \
        --metrics translation_median,recall@0.05/5,ate_rmse,rpe_rmse poses.csv
    report_throughput "rotmetrics, all pairs of $(($1 / 100))" poses.few.csv rotmetrics --truth true.few.csv \
        --relative all --metrics rra@5,rta@5,auc@5,maa@30 poses.few.csv
}

time_spheres() {
    generate_table a,b,c,d "$1" 3 3 %.17g >random.csv
    save_all_formats logits sphnorm --map direct random.csv
    time_filter sphnorm logits sphnorm
    time_output_formats sphnorm 'npy npz' sphnorm logits.csv
    for format in npy npz; do
        sphnorm --map direct -o logits.$format random.csv
        report_throughput "sphnorm, from and to $format" logits.$format sphnorm -o out.$format logits.$format
    done

    generate_table id,azimuth,elevation,theta "$2" 4 80 %.4f >random.csv
    save_all_formats targets sphnorm --map direct random.csv
    generate_table "$(seq -s, -f f%.0f 64)" "$2" 5 1 %.3f | sphnorm --map direct -o features.npy
    local train=(sphfit --features features.npy --epochs 2 --save-model head.npz targets.csv)
    "${train[@]}" -q >/dev/null
    report_throughput "sphfit, 2 epochs of $2 x 64" features.npy "${train[@]}"
    time_filter "sphfit --model, $2 rows" targets sphfit --model head.npz --features features.npy
}

time_normal_maps() {
    link_normal_maps "$examples/normals" $(($1 / 300))
    report_throughput 'normal-eval, from png' truth normal-eval --truth truth --mask mask predicted
    report_throughput 'normal-eval --error-maps' truth normal-eval --truth truth --mask mask --error-maps maps predicted
}

# Solvers and heads learn from the second number of rows.
for sizes in '300 300' "$ROWS $((ROWS / 10))"; do
    read -r rows training_rows <<<"$sizes"
    print_heading "Formats, $rows rows" MB 'wall ms' 'CPU ms' MB/s
    time_keypoints "$rows" "$training_rows"
    time_evaluator rotmetrics id,qw,qx,qy,qz id,qw,qx,qy,qz 1 "$rows"
    time_evaluator viewpoint-eval id,category,azimuth,elevation,theta id,azimuth,elevation,theta 90 "$rows"
    time_evaluator normal-eval id,nx,ny,nz id,nx,ny,nz 1 "$rows"
    time_poses "$rows"
    time_normal_maps "$rows"
    time_spheres "$rows" "$training_rows"
done
if require_directory "$DATA/formats" DATA; then
    print_heading 'Formats, real files' MB 'wall ms' 'CPU ms' MB/s
    for file in "$DATA"/formats/*.mat; do report_throughput "kp-convert, ${file##*/}" "$file" kp-convert "$file"; done
fi
