/* Point orders are those of each data set or detector. Left and right are the subject's own, except
 * in Pascal3D+, which names them as seen from the front. */
#include "geometry/skeleton/skeleton_list.h"

#define COCO_POINTS "nose *_eye *_ear *_shoulder *_elbow *_wrist *_hip *_knee *_ankle "
#define FACE_EDGES "nose-*_eye-*_ear "
#define LIMB_EDGES "*_shoulder-*_elbow-*_wrist *_hip-*_knee-*_ankle "
#define TRUNK_EDGES "left_shoulder-right_shoulder-right_hip-left_hip-left_shoulder "
#define FOOT_POINTS                                                                                \
    "left_big_toe left_small_toe left_heel right_big_toe right_small_toe right_heel "
#define FOOT_EDGES "*_heel-*_ankle-*_big_toe-*_small_toe "
#define OPENPOSE_ARMS "right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist "
#define OPENPOSE_LEGS "right_hip right_knee right_ankle left_hip left_knee left_ankle "
#define OPENPOSE_HEAD "right_eye left_eye right_ear left_ear "
#define BODY_25B_POINTS COCO_POINTS "upper_neck head_top " FOOT_POINTS
#define BODY_25B_EDGES                                                                             \
    FACE_EDGES LIMB_EDGES TRUNK_EDGES FOOT_EDGES "*_shoulder-upper_neck-head_top upper_neck-nose"
#define FINGER(name, separator)                                                                    \
    name "_mcp" separator name "_pip" separator name "_dip" separator name "_tip "

const vt_skeleton vt_skeleton_list[] = {
    {"coco17", COCO_POINTS, FACE_EDGES LIMB_EDGES TRUNK_EDGES "*_ear-*_shoulder"},
    {"coco18", "nose neck " OPENPOSE_ARMS OPENPOSE_LEGS OPENPOSE_HEAD,
     FACE_EDGES LIMB_EDGES "nose-neck-*_shoulder neck-*_hip"},
    {"coco133", "@coco17 " FOOT_POINTS "face_@ibug68 left_hand_@hand right_hand_@hand",
     FOOT_EDGES "*_wrist-*_hand_wrist"},
    {"body25", "nose neck " OPENPOSE_ARMS "mid_hip " OPENPOSE_LEGS OPENPOSE_HEAD FOOT_POINTS,
     FACE_EDGES LIMB_EDGES FOOT_EDGES "nose-neck-*_shoulder neck-mid_hip-*_hip"},
    {"body25b", BODY_25B_POINTS, BODY_25B_EDGES},
    {"halpe26", COCO_POINTS "head neck hip *_big_toe *_small_toe *_heel",
     FACE_EDGES LIMB_EDGES FOOT_EDGES "head-neck-hip-*_hip neck-*_shoulder"},
    {"mpi15", "head neck " OPENPOSE_ARMS OPENPOSE_LEGS "chest",
     LIMB_EDGES "head-neck-chest-*_hip neck-*_shoulder"},
    {"mpii",
     "right_ankle right_knee right_hip left_hip left_knee left_ankle pelvis thorax upper_neck "
     "head_top right_wrist right_elbow right_shoulder left_shoulder left_elbow left_wrist",
     LIMB_EDGES "head_top-upper_neck-thorax-pelvis-*_hip thorax-*_shoulder"},
    {"h36m",
     "root right_hip right_knee right_foot left_hip left_knee left_foot spine thorax neck_base "
     "head left_shoulder left_elbow left_wrist right_shoulder right_elbow right_wrist",
     "head-neck_base-thorax-spine-root-*_hip-*_knee-*_foot thorax-*_shoulder-*_elbow-*_wrist"},
    {"ibug68",
     "right_jaw1 right_jaw2 right_jaw3 right_jaw4 right_jaw5 right_jaw6 right_jaw7 right_jaw8 chin "
     "left_jaw8 left_jaw7 left_jaw6 left_jaw5 left_jaw4 left_jaw3 left_jaw2 left_jaw1 "
     "right_brow1 right_brow2 right_brow3 right_brow4 right_brow5 "
     "left_brow5 left_brow4 left_brow3 left_brow2 left_brow1 nose1 nose2 nose3 nose_tip "
     "right_nostril1 right_nostril2 nose_base left_nostril2 left_nostril1 "
     "right_eye1 right_eye2 right_eye3 right_eye4 right_eye5 right_eye6 "
     "left_eye4 left_eye3 left_eye2 left_eye1 left_eye6 left_eye5 "
     "right_lip1 right_lip2 right_lip3 lip_top left_lip3 left_lip2 left_lip1 "
     "left_lip5 left_lip4 lip_bottom right_lip4 right_lip5 "
     "right_mouth1 right_mouth2 mouth_top left_mouth2 left_mouth1 "
     "left_mouth3 mouth_bottom right_mouth3",
     "*_jaw1-*_jaw2-*_jaw3-*_jaw4-*_jaw5-*_jaw6-*_jaw7-*_jaw8-chin "
     "*_brow1-*_brow2-*_brow3-*_brow4-*_brow5 nose1-nose2-nose3-nose_tip "
     "*_nostril1-*_nostril2-nose_base *_eye1-*_eye2-*_eye3-*_eye4-*_eye5-*_eye6-*_eye1 "
     "lip_top-*_lip3-*_lip2-*_lip1-*_lip5-*_lip4-lip_bottom "
     "mouth_top-*_mouth2-*_mouth1-*_mouth3-mouth_bottom"},
    {"face70", "@ibug68 right_pupil left_pupil", ""},
    {"hand",
     "wrist thumb1 thumb2 thumb3 thumb4 index1 index2 index3 index4 middle1 middle2 middle3 "
     "middle4 ring1 ring2 ring3 ring4 pinky1 pinky2 pinky3 pinky4",
     "wrist-thumb1-thumb2-thumb3-thumb4 wrist-index1-index2-index3-index4 "
     "wrist-middle1-middle2-middle3-middle4 wrist-ring1-ring2-ring3-ring4 "
     "wrist-pinky1-pinky2-pinky3-pinky4"},
    {"mediapipe_pose",
     "nose left_eye_inner left_eye left_eye_outer right_eye_inner right_eye right_eye_outer *_ear "
     "mouth_* *_shoulder *_elbow *_wrist *_pinky *_index *_thumb *_hip *_knee *_ankle *_heel "
     "*_foot_index",
     LIMB_EDGES TRUNK_EDGES "nose-*_eye_inner-*_eye-*_eye_outer-*_ear mouth_left-mouth_right "
                            "*_thumb-*_wrist-*_pinky-*_index-*_wrist "
                            "*_ankle-*_heel-*_foot_index-*_ankle"},
    {"mediapipe_hand",
     "wrist thumb_cmc thumb_mcp thumb_ip thumb_tip " FINGER("index_finger", " ")
         FINGER("middle_finger", " ") FINGER("ring_finger", " ") FINGER("pinky", " "),
     "wrist-thumb_cmc-thumb_mcp-thumb_ip-thumb_tip " FINGER("index_finger", "-")
         FINGER("middle_finger", "-") FINGER("ring_finger", "-") FINGER(
             "pinky",
             "-") "wrist-index_finger_mcp-middle_finger_mcp-ring_finger_mcp-pinky_mcp-wrist"},
    {"ap10k",
     "*_eye nose neck root_of_tail left_shoulder left_elbow left_front_paw right_shoulder "
     "right_elbow right_front_paw left_hip left_knee left_back_paw right_hip right_knee "
     "right_back_paw",
     "left_eye-right_eye *_eye-nose-neck-root_of_tail-*_hip-*_knee-*_back_paw "
     "neck-*_shoulder-*_elbow-*_front_paw"},
    {"cub",
     "back beak belly breast crown forehead left_eye left_leg left_wing nape right_eye right_leg "
     "right_wing tail throat",
     "beak-forehead-crown-nape-back-tail-belly-breast-throat-beak forehead-*_eye back-*_wing "
     "belly-*_leg"},

    {"aeroplane", "*_wing *_elevator noselanding rudder_lower rudder_upper tail",
     "noselanding-*_wing-rudder_lower-rudder_upper-tail-noselanding rudder_lower-*_elevator-tail"},
    {"bicycle",
     "*_front_wheel *_back_wheel *_pedal_center *_handle head_center seat_front seat_back",
     "*_handle-head_center-*_front_wheel head_center-seat_front-seat_back-*_back_wheel "
     "*_back_wheel-*_pedal_center-head_center"},
    {"boat", "head head_down head_* tail tail_*", "head_down-head-head_*-tail_*-tail-head_down"},
    {"bottle", "mouth body body_* bottom bottom_*",
     "mouth-body_*-bottom_*-bottom-body-mouth body-body_*"},
    {"bus",
     "body_front_*_upper body_front_*_lower body_back_*_upper body_back_*_lower *_front_wheel "
     "*_back_wheel",
     "body_front_*_upper-body_front_*_lower-*_front_wheel-*_back_wheel-body_back_*_lower "
     "body_back_*_lower-body_back_*_upper-body_front_*_upper "
     "body_front_left_upper-body_front_right_upper body_front_left_lower-body_front_right_lower "
     "body_back_left_upper-body_back_right_upper body_back_left_lower-body_back_right_lower"},
    {"car",
     "*_front_wheel *_back_wheel upper_*_windshield upper_*_rearwindow *_front_light *_back_trunk",
     "*_front_wheel-*_back_wheel-*_back_trunk-upper_*_rearwindow-upper_*_windshield "
     "upper_*_windshield-*_front_light-*_front_wheel left_front_light-right_front_light "
     "upper_left_windshield-upper_right_windshield upper_left_rearwindow-upper_right_rearwindow "
     "left_back_trunk-right_back_trunk"},
    {"chair", "back_upper_* seat_upper_* seat_lower_* leg_upper_* leg_lower_*",
     "back_upper_*-seat_upper_*-seat_lower_*-leg_lower_* seat_upper_*-leg_upper_* "
     "back_upper_left-back_upper_right seat_upper_left-seat_upper_right "
     "seat_lower_left-seat_lower_right"},
    {"diningtable", "top_upper_* top_lower_* leg_upper_* leg_lower_* top_up top_down top_*",
     "leg_upper_*-top_upper_*-top_lower_*-leg_lower_* top_upper_left-top_upper_right "
     "top_lower_left-top_lower_right top_up-top_*-top_down"},
    {"motorbike",
     "*_front_wheel *_back_wheel *_handle_center head_center headlight_center front_seat back_seat",
     "*_handle_center-head_center-headlight_center-*_front_wheel "
     "head_center-front_seat-back_seat-*_back_wheel"},
    {"sofa", "front_bottom_* seat_bottom_* *_bottom_back top_*_corner seat_top_*",
     "front_bottom_*-seat_bottom_*-seat_top_*-top_*_corner-*_bottom_back-front_bottom_* "
     "front_bottom_left-front_bottom_right seat_bottom_left-seat_bottom_right "
     "seat_top_left-seat_top_right top_left_corner-top_right_corner "
     "left_bottom_back-right_bottom_back"},
    {"train",
     "head_top head_*_top head_*_bottom mid1_*_top mid1_*_bottom mid2_*_top mid2_*_bottom "
     "tail_*_top tail_*_bottom",
     "head_top-head_*_top-mid1_*_top-mid2_*_top-tail_*_top-tail_*_bottom-mid2_*_bottom "
     "mid2_*_top-mid2_*_bottom-mid1_*_bottom-head_*_bottom-head_*_top mid1_*_top-mid1_*_bottom "
     "head_left_bottom-head_right_bottom tail_left_top-tail_right_top "
     "tail_left_bottom-tail_right_bottom"},
    {"tvmonitor", "front_top_* front_bottom_* back_top_* back_bottom_*",
     "front_top_*-front_bottom_*-back_bottom_*-back_top_*-front_top_* "
     "front_top_left-front_top_right front_bottom_left-front_bottom_right "
     "back_top_left-back_top_right back_bottom_left-back_bottom_right"},

    {"walker", BODY_25B_POINTS, BODY_25B_EDGES},
    {nullptr, nullptr, nullptr},
};
