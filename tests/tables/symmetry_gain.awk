# Reads main.csv, and prints a note for each pair of methods: their mean mre without and with symmetry,
# measured and published, over the categories that have all four.
NR > 1 && $NF + 0 > 0 { mre[$1, $2, $3] = $NF; categories[$1] }
function print_gain(method,    category, i, key, is_complete, category_count, sums) {
    for (category in categories) {
        is_complete = 1
        for (i = 0; i < 4; i++) {
            key[i] = category SUBSEP (i % 2 ? "Sym-" : "") method SUBSEP (i < 2 ? "measured" : "published")
            is_complete = is_complete && key[i] in mre
        }
        if (!is_complete) continue
        category_count++
        for (i = 0; i < 4; i++) sums[i] += mre[key[i]]
    }
    if (!category_count) return
    printf "- From %s to Sym-%s, the mean mre of %d categories goes from %.3f to %.3f (%+.0f%%); as published, from %.3f to %.3f (%+.0f%%).\n",
        method, method, category_count,
        sums[0] / category_count, sums[1] / category_count, 100 * (sums[1] / sums[0] - 1),
        sums[2] / category_count, sums[3] / category_count, 100 * (sums[3] / sums[2] - 1)
}
END { print_gain("EM-PPCA"); print_gain("PriorFree") }
