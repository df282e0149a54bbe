#ifndef BERTH_COMPOSE_EDITOR_H
#define BERTH_COMPOSE_EDITOR_H

#include "base/buf.h"
#include "base/error.h"

/* Runs the user's editor on TEXT, on the terminal, and puts what they saved into EDITED. */
bool editor_edit(const char *text, struct buf *edited, struct error *err);

#endif
