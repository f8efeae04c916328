# Reads a keypoint table, then a table of cameras and shapes with the same rows. Prints the largest
# difference between the rmse column (0 if absent) and the RMS reprojection error, computed
# independently from the formulas of vantage-reconstruction(5).
function get_value(name) { return name in column ? $column[name] : 0 }

function distort_point(x, y,    r2, radial) {
    r2 = x * x + y * y
    radial = 1 + get_value("k1") * r2 + get_value("k2") * r2 ^ 2 + get_value("k3") * r2 ^ 3
    u = get_value("cx") + get_value("fx") * (x * radial + 2 * get_value("p1") * x * y + get_value("p2") * (r2 + 2 * x * x))
    v = get_value("cy") + get_value("fy") * (y * radial + 2 * get_value("p2") * x * y + get_value("p1") * (r2 + 2 * y * y))
}

# Rotates the point P by `degrees` from axis i toward axis j.
function rotate_in_plane(i, j, degrees,    angle, first) {
    angle = degrees * atan2(0, -1) / 180
    first = P[i]
    P[i] = cos(angle) * first - sin(angle) * P[j]
    P[j] = sin(angle) * first + cos(angle) * P[j]
}

function rotate_point(    i, q, t) {
    if ("azimuth" in column) {
        rotate_in_plane(0, 1, -get_value("azimuth"))
        rotate_in_plane(1, 2, get_value("elevation") - 90)
        rotate_in_plane(0, 1, get_value("theta"))
        P[1] = -P[1]; P[2] = -P[2]
        return
    }
    q[0] = get_value("qx"); q[1] = get_value("qy"); q[2] = get_value("qz")
    for (i = 0; i < 3; i++) t[i] = 2 * (q[(i + 1) % 3] * P[(i + 2) % 3] - q[(i + 2) % 3] * P[(i + 1) % 3])
    for (i = 0; i < 3; i++) P[i] += get_value("qw") * t[i] + q[(i + 1) % 3] * t[(i + 2) % 3] - q[(i + 2) % 3] * t[(i + 1) % 3]
}

FNR == 1 { split("", column); for (i = 1; i <= NF; i++) column[$i] = i; next }
NR == FNR { for (name in column) if (name ~ /_[xy]$/) { observed[FNR, name] = $column[name]; names[name] }; next }
{
    inverse_depth = get_value("inverse_depth")
    ray_x = ray_y = sum = count = 0
    for (i = 0; "fx" in column && i < 50; i++) {
        distort_point(ray_x, ray_y)
        ray_x += (get_value("tx") - u) / get_value("fx"); ray_y += (get_value("ty") - v) / get_value("fy")
    }
    for (name in names) {
        if (name !~ /_x$/ || observed[FNR, name] == "") continue
        stem = substr(name, 1, length(name) - 1)
        P[0] = get_value(stem "x"); P[1] = get_value(stem "y"); P[2] = get_value(stem "z")
        rotate_point()
        divisor = 1 + inverse_depth * P[2]
        u = get_value("tx") + get_value("scale") * P[0] / divisor
        v = get_value("ty") + get_value("scale") * P[1] / divisor
        if ("fx" in column) distort_point((ray_x + inverse_depth * P[0]) / divisor, (ray_y + inverse_depth * P[1]) / divisor)
        sum += (u - observed[FNR, stem "x"]) ^ 2 + (v - observed[FNR, stem "y"]) ^ 2
        count++
    }
    difference = (sqrt(sum / count) - get_value("rmse")) ^ 2
    if (difference > largest) largest = difference
    row_count++
}
END { if (row_count) print sqrt(largest) }
