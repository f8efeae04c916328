# Writes a table of pivot.awk as one LaTeX tabular. The tools' writer would split it, and repeat too few
# of its three label columns.
NR == 1 {
    alignment = "lll"
    for (i = 4; i <= NF; i++) alignment = alignment "r"
    print "\\begingroup\\scriptsize\\setlength{\\tabcolsep}{2pt}\\noindent\n\\begin{tabular}{" alignment "}\n\\hline"
}
{ gsub(/_/, "\\_"); gsub(/,/, " \\& "); print $0 " \\\\" }
NR == 1 { print "\\hline" }
END { print "\\hline\n\\end{tabular}\n\\par\\endgroup" }
