/* Writes a self-contained HTML page: page.html, page.css, the scripts and the scene as JSON. */
#ifndef VT_PLOT_VIEW_PAGE_H
#define VT_PLOT_VIEW_PAGE_H

#include "plot/view/scene.h"
#include "vantage/text.h"

/* Returns the row limit that keeps a browser's load time to one or two seconds. */
size_t vt_page_get_default_row_count(const vt_scene *scene);

void vt_write_page(vt_buffer *out, const vt_scene *scene, const vt_selection *selection);

#endif
