# Writes a table from kp-simulate under foreign/ in another tool's format, and prints the path to
# read. Formats with a file for each row stop at max_file_count.
function format_points(pattern, hidden,    p, text) {
    for (p = 1; p <= points; p++)
        text = text (p > 1 ? separator : "") ($(2 * p + 1) == "" ? hidden : sprintf(pattern, $(2 * p + 1), $(2 * p + 2)))
    return text
}
function format_names(pattern,    p, text) {
    for (p = 1; p <= points; p++) text = text (p > 1 ? "," : "") sprintf(pattern, name[p], name[p], name[p])
    return text
}
NR == 1 {
    points = NF / 2 - 1
    for (p = 1; p <= points; p++) name[p] = substr($(2 * p + 1), 1, length($(2 * p + 1)) - 2)
    separator = format == "yolo" ? " " : format == "pts" ? "\n" : ","
    file = "foreign/" (format == "coco" ? "coco.json" : format == "cub" ? "part_locs.txt" : format ".csv")
    if (format == "long") print "id,keypoint,x,y" >file
    if (format == "coco") printf "{\"categories\":[{\"id\":1,\"name\":\"chair\",\"keypoints\":[%s]}],\n\"annotations\":[", format_names("\"%s\"") >file
    if (format == "deeplabcut") print "scorer," format_names("a,a") "\nbodyparts," format_names("%s,%s") "\ncoords," format_names("x,y") >file
    if (format == "sleap") print "track,frame_idx,instance.score," format_names("%s.x,%s.y,%s.score") >file
    next
}
format == "long" { for (p = 1; p <= points; p++) print $1 "," name[p] "," $(2 * p + 1) "," $(2 * p + 2) >file }
format == "cub" { for (p = 1; p <= points; p++) print $1, p, $(2 * p + 1) + 0, $(2 * p + 2) + 0, ($(2 * p + 1) != "") >file }
format == "coco" { printf "%s\n{\"id\":%d,\"image_id\":%d,\"category_id\":1,\"keypoints\":[%s]}", (NR > 2 ? "," : ""), $1, $1, format_points("%s,%s,2", "0,0,0") >file }
format == "deeplabcut" { print $1 "," format_points("%s,%s", ",") >file }
format == "sleap" { print "one," $1 ",1," format_points("%s,%s,1", ",,") >file }
format ~ /yolo|openpose|pts/ {
    file = sprintf("foreign/%07d%s", $1, format == "yolo" ? ".txt" : format == "pts" ? ".pts" : "_keypoints.json")
    if (format == "yolo") print "0 0.5 0.5 0.2 0.2", format_points("%se-3 %se-3 2", "0 0 0") >file
    if (format == "pts") print "version: 1\nn_points: " points "\n{\n" format_points("%s %s", "-1 -1") "\n}" >file
    if (format == "openpose") print "{\"version\":1.3,\"people\":[{\"pose_keypoints_2d\":[" format_points("%s,%s,1", "0,0,0") "]}]}" >file
    close(file)
    file = "foreign"
    if (NR > max_file_count) exit
}
END {
    if (format == "coco") print "]}" >file
    print file
}
