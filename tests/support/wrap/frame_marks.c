#include "tests/support/wrap/frame_marks.h"

#include "base/file.h"

#include <curses.h>
#include <string.h>
#include <unistd.h>

int __real_wrefresh(WINDOW *window);

int __wrap_wrefresh(WINDOW *window)
{
	file_write_fd(STDOUT_FILENO, FRAME_START, strlen(FRAME_START));
	int result = __real_wrefresh(window);

	file_write_fd(STDOUT_FILENO, FRAME_END, strlen(FRAME_END));
	return result;
}
