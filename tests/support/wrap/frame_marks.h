/* The berth that the tests run puts each frame between the marks of a synchronized update. */
#ifndef BERTH_TESTS_SUPPORT_WRAP_FRAME_MARKS_H
#define BERTH_TESTS_SUPPORT_WRAP_FRAME_MARKS_H

#define FRAME_START "\033[?2026h"
#define FRAME_END "\033[?2026l"

#endif
