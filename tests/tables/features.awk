# From a keypoint table, three numbers for each point: x and y within the box around the row's
# visible points, and 1; or three zeros where it is hidden.
NR == 1 {
    for (i = 1; i <= NF; i++) if ($i ~ /_x$/) x_column[++point_count] = i
    next
}
{
    visible_count = 0
    for (p = 1; p <= point_count; p++) {
        if ($x_column[p] == "") continue
        for (axis = 0; axis < 2; axis++) {
            value = $(x_column[p] + axis) + 0
            if (!visible_count || value < low[axis]) low[axis] = value
            if (!visible_count || value > high[axis]) high[axis] = value
        }
        visible_count++
    }
    size = high[0] - low[0] > high[1] - low[1] ? high[0] - low[0] : high[1] - low[1]
    for (p = 1; p <= point_count; p++) {
        is_visible = $x_column[p] != ""
        for (axis = 0; axis < 2; axis++)
            printf "%.4f,", is_visible && size ? (2 * $(x_column[p] + axis) - low[axis] - high[axis]) / size : 0
        printf "%d%s", is_visible, p < point_count ? "," : "\n"
    }
}
