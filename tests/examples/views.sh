#!/bin/bash
# data/views.*: synthetic viewpoints of 30 objects in each Pascal3D+ category, and two sets of
# predictions of them. The fine ones have less noise and fewer front/back confusions.
set -euo pipefail

awk '
function draw_uniform() { state = state * 16807 % 2147483647; return state / 2147483647 }
function draw_normal() { return sqrt(-2 * log(draw_uniform())) * cos(6.283185307179586 * draw_uniform()) }
function predict(file, noise, confusions,    azimuth_offset) {
    azimuth_offset = draw_uniform() < confusions ? 180 : 0
    printf "%s,%.1f,%.1f,%.1f\n", id, (azimuth + azimuth_offset + noise * draw_normal() + 360) % 360,
        elevation + 0.5 * noise * draw_normal(), theta + 0.3 * noise * draw_normal() > file
}
BEGIN {
    state = 20270102
    truth = "data/views.truth.csv"; fine = "data/views.fine.csv"; coarse = "data/views.coarse.csv"
    print "id,category,azimuth,elevation,theta,truncated,occluded,difficult" > truth
    print "id,azimuth,elevation,theta" > fine
    print "id,azimuth,elevation,theta" > coarse
    split("aeroplane bicycle boat bottle bus car chair diningtable motorbike sofa train tvmonitor", names)
    for (category = 1; category <= 12; category++) {
        difficulty = 0.6 + draw_uniform()
        for (object = 1; object <= 30; object++) {
            id = sprintf("v%03d", ++count)
            azimuth = int(360 * draw_uniform()); elevation = int(10 + 12 * draw_normal()); theta = int(4 * draw_normal())
            printf "%s,%s,%d,%d,%d,%d,%d,%d\n", id, names[category], azimuth, elevation, theta,
                (draw_uniform() < 0.08), (draw_uniform() < 0.08), (draw_uniform() < 0.03) > truth
            predict(fine, 9 * difficulty, 0.04 * difficulty)
            predict(coarse, 14 * difficulty, 0.1 * difficulty)
        }
    }
}'
