/* PLY and OBJ export of shapes as vertices and edges. */
#ifndef VT_PLOT_VIEW_MESH_H
#define VT_PLOT_VIEW_MESH_H

#include "plot/view/scene.h"
#include "vantage/text.h"

typedef enum { VT_MESH_OBJECT, VT_MESH_CAMERA } vt_mesh_frame;

/* Each appends the selected shapes, or with a nullptr selection each group's mean. */
void vt_write_ply(vt_buffer *out, const vt_scene *scene, const vt_selection *selection,
                  vt_mesh_frame frame);
void vt_write_obj(vt_buffer *out, const vt_scene *scene, const vt_selection *selection,
                  vt_mesh_frame frame);

#endif
