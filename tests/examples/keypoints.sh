#!/bin/bash
# Generates the keypoint examples in data/, with their true cameras and shapes.
set -eu

kp-simulate --family car --rows 300 --noise 0.005 --hide-far 0.25 --seed 1 --decimals 3 \
    -o data/cars.csv --truth data/cars.truth.csv --shapes data/cars.shapes.csv

kp-simulate --family walker --sequence --rows 180 --size 400 --noise 0.001 --seed 1 --decimals 2 \
    -o data/walker.csv --truth data/walker.truth.csv --shapes data/walker.shapes.csv --frame camera

# The walk again, laid out as DeepLabCut writes its labels.
sed -E '1 {
    h; s/[^,]+/simulated/g; s/simulated/scorer/; p
    g; s/_[xy](,|$)/\1/g; s/id/bodyparts/; p
    g; s/[^,]+_//g; s/id/coords/
}' data/walker.csv >data/walker.dlc.csv
