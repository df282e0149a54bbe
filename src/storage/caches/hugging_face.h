/* HF_HOME holds caches, but also a login, accelerate's settings and data that LeRobot recorded. */
#ifndef BERTH_STORAGE_CACHES_HUGGING_FACE_H
#define BERTH_STORAGE_CACHES_HUGGING_FACE_H

#include "storage/caches/plan.h"

/*
 * Has the new HF_HOME at TARGET lead to what stays in the old one, and joins a cache that is
 * split there. OWN_HOME is the user's HF_HOME, or NULL.
 */
void hugging_face_plan(struct cache_plan *plan, const char *own_home, const char *target);
/* After an undo, removes the links under ROOT that are broken, or lead back into home.
 */
void hugging_face_unlink(const struct cache_setup *setup, const char *root);

#endif
