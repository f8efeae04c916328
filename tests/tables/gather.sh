# shellcheck shell=bash disable=SC2154
# For run.sh: converts any of the three kinds of data to one layout under $work, and prints the notes.
#
#     photographs/CATEGORY.csv, .truth.csv and, if there is 3D ground truth, .shapes.csv
#     mocap/SEQUENCE.csv, .shapes.csv
#     features/train.csv, train.npz, test.csv, test.npz

PAPER_CATEGORIES=(aeroplane bus car sofa train tvmonitor)

prepare_examples() {
    echo "- Data: generated examples. They have nothing in common with the published rows but their"
    echo "  layout, and subtypes are numbered in the order of their names. DATA=DIRECTORY names real data."
    for family in aeroplane car chair; do
        kp-simulate -q --family $family --rows 300 --noise 0.005 --hide-far 0.25 --seed 1 \
            -o "$work/photographs/$family.csv" --truth "$work/photographs/$family.truth.csv" \
            --shapes "$work/photographs/$family.shapes.csv"
    done
    cp "$examples"/walker{,.shapes}.csv "$work/mocap"
    cp "$examples"/features/{train,test}.{csv,npz} "$work/features"
}

# link_files DIRECTORY FILE...: links the files that exist, under sanitised names.
link_files() {
    local file name
    for file in "${@:2}"; do
        name=${file##*/}
        [ ! -e "$file" ] || ln -s "$(realpath "$file")" "$work/$1/${name//[^[:alnum:]._-]/_}"
    done
}

prepare_tables() {
    echo "- Data: the tables in $data."
    for category in "${PAPER_CATEGORIES[@]}"; do
        link_files photographs "$data/pascal3d/$category"{,.truth,.shapes}.csv
    done
    link_files mocap "$data"/mocap/*.csv
    link_files features "$data"/features/{train,test}.{csv,npz}
}

# The rows of a keypoint table with at least $1 visible points.
filter_by_visible_count() {
    awk -F, -v min_count="$1" 'NR == 1 { for (i = 1; i <= NF; i++) x[i] = $i ~ /_x$/ }
        { visible_count = 0; for (i = 1; i <= NF; i++) visible_count += x[i] && $i != "" } NR == 1 || visible_count >= min_count'
}

# The rows whose id is in the given table too.
filter_by_ids() {
    awk -F, 'NR == FNR { ids[$1]; next } $1 in ids' "$1" -
}

# filter_by_image_set FILE: the PASCAL VOC rows whose image is listed in FILE, and all ImageNet rows.
filter_by_image_set() {
    awk -F, 'NR == FNR { sub(/[[:space:]].*/, ""); images[$0]; next }
        FNR == 1 { while (++c < NF && $c != "source"); print; next }
        $c != "pascal" || (match($1, /[0-9]+_[0-9]+/) && substr($1, RSTART, RLENGTH) in images)' "$1" -
}

# create_pascal_features NAME: features from keypoints alone, row for row with the viewpoints on standard input.
create_pascal_features() {
    local stem=$work/features/$1
    cat >"$work/truth.csv"
    filter_by_ids "$work/truth.csv" <"$work/keypoints.csv" >"$work/chosen.csv"
    awk -F, 'NR == FNR { row[$1] = $0; next } { print row[$1] }' "$work/truth.csv" "$work/chosen.csv" >"$stem.csv"
    awk -F, -f "$script_directory/features.awk" "$work/chosen.csv" | sphnorm --map direct -o "$stem.npz"
}

prepare_download() {
    local directory stem image_sets=$data/PASCAL/VOCdevkit/VOC2012/ImageSets/Main
    echo "- Data: the Pascal3D+ download in $data: its PASCAL VOC objects with more than five visible"
    echo "  keypoints."
    for category in "${PAPER_CATEGORIES[@]}"; do
        directory=$data/Annotations/${category}_pascal stem=$work/photographs/$category
        [ -d "$directory" ] || continue
        kp-convert -q "$directory" | filter_by_visible_count 6 >"$stem.csv"
        kp-convert -q --output truth "$directory" | filter_by_ids "$stem.csv" >"$stem.truth.csv"
        [ ! -d "$data/CAD" ] || kp-convert -q --output shapes "$directory" | filter_by_ids "$stem.csv" >"$stem.shapes.csv"
        touch "$stem.by-category" # so that keypoints which no object shows are left out
    done
    link_files mocap "$data"/mocap/*.csv
    if [[ $TABLES =~ viewpoints|quaternions ]] && compgen -G "$data/Annotations/*_imagenet" >/dev/null; then
        kp-convert -q "$data/Annotations" | filter_by_visible_count 1 >"$work/keypoints.csv"
        if [[ -s $image_sets/train.txt && -s $image_sets/val.txt ]]; then
            echo "- Heads are trained on its ImageNet and VOC2012 train objects, and tested on VOC2012 val, as published."
            kp-convert -q --output truth "$data/Annotations" | filter_by_image_set "$image_sets/train.txt" | create_pascal_features train
            kp-convert -q --output truth "$data"/Annotations/*_pascal | filter_by_image_set "$image_sets/val.txt" | create_pascal_features test
        else
            echo "- Heads are trained on its ImageNet objects and tested on all its VOC ones. The published split needs"
            echo "  train.txt and val.txt in $image_sets."
            kp-convert -q --output truth "$data"/Annotations/*_imagenet | create_pascal_features train
            kp-convert -q --output truth "$data"/Annotations/*_pascal | create_pascal_features test
        fi
    fi
}

print_differences() {
    local without_shapes
    without_shapes=$(comm -23 <(list_stems photographs .truth.csv) <(list_stems photographs .shapes.csv) | sed 's,.*/,,' | xargs)
    [ -z "$without_shapes" ] ||
        echo "- No ground truth shapes for ${without_shapes// /, }: their es cells need the official Pascal3D+ download."
    cat "$script_directory/differences.md"
}

prepare_data() {
    mkdir "$work"/{photographs,mocap,features}
    if [ -z "$data" ]; then
        prepare_examples
    elif [ -d "$data/Annotations" ]; then
        prepare_download
    elif [[ -d $data/pascal3d || -d $data/mocap || -d $data/features ]]; then
        prepare_tables
    else
        echo "tables: $data: no directory Annotations, pascal3d, mocap or features there; see vantage-papers(7)" >&2
        exit 1
    fi
    print_differences
}
