#!/bin/bash
# Generates the README's pictures. It reads the output of keypoints.sh, so it sorts after that script.
set -euo pipefail

kp-convert -q data/walker.dlc.csv | nrsfm-em -q |
    shape-view --panels sides --id 40 \
        --title 'A generated walk, reconstructed by nrsfm-em' -o data/walker.svg

nrsfm-em -q data/cars.csv |
    shape-view --observed data/cars.csv --panels images --rows 6 \
        --title 'Generated cars, reconstructed by nrsfm-em' -o data/cars.svg
