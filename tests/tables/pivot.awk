# Makes a table of measured cells, "block,method,source,column,value", and then of a file of
# published rows. Cells that repeat are averaged, and each published row follows the measured one.
# Variables: block (the first column's name), methods, columns, decimals, and geometric to add a mean.
BEGIN {
    method_count = split(methods, method, " ")
    for (m = 1; m <= method_count; m++) listed[method[m]]
    column_count = split(columns, column)
    for (c = 1; c <= column_count; c++) requested[column[c]]
}
FILENAME == "-" {
    if (!($1 in measured)) { measured[$1]; blocks[++block_count] = $1 }
    source[$1, $2, 1] = $3
    filled[$4]
    key = $1 SUBSEP $2 SUBSEP 1 SUBSEP $4
    if ($5 == "failed" || cell[key] == "failed") cell[key] = "failed"
    else if ($5 != "") cell[key] = sprintf("%." decimals "f", mean[key] = (sum[key] += $5) / ++runs[key])
    next
}
/^#/ { next }
!header++ { split($0, name); next }
$1 in measured {
    for (i = 4; i <= NF; i++) {
        if ($i == "" || !(name[i] in requested)) continue
        cell[$1, $2, 2, name[i]] = mean[$1, $2, 2, name[i]] = $i
        source[$1, $2, 2] = $3
        filled[name[i]]
    }
    if (!($2 in listed)) { listed[$2]; method[++method_count] = $2 }
}
function print_row(row, start,    c, key, log_sum, value_count) {
    printf "%s", start
    for (c = 1; c <= column_count; c++) {
        key = row SUBSEP column[c]
        if (column[c] in filled) printf ",%s", cell[key]
        if (mean[key] + 0 > 0) { log_sum += log(mean[key]); value_count++ }
    }
    if (geometric) printf (value_count == column_count ? ",%." decimals "f" : ","), exp(log_sum / column_count)
    print ""
}
END {
    printf "%s,method,source", block
    for (c = 1; c <= column_count; c++) if (column[c] in filled) printf ",%s", column[c]
    print geometric ? ",geometric mean" : ""
    for (b = 1; b <= block_count; b++)
        for (m = 1; m <= method_count; m++)
            for (s = 1; s <= 2; s++)
                if ((row = blocks[b] SUBSEP method[m] SUBSEP s) in source)
                    print_row(row, blocks[b] "," method[m] "," source[row])
}
